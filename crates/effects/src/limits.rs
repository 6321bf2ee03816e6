//! How much a call may ask of the analysis. Past any of these it counts as unreadable.

/// The longest command.
pub const MAX_COMMAND_BYTES: usize = 1 << 20;
/// How deep groups, substitutions, wrappers and scripts may nest.
pub const MAX_NESTING: usize = 100;
/// The work that one call may take. A step is one command on one path through the script, one
/// expanded word, or 64 bytes of expanded text.
pub const MAX_STEPS: usize = 1_000_000;
