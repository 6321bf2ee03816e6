//! How much a call may ask of the analysis. Past any of these it counts as unreadable.

/// The longest command.
pub const MAX_COMMAND_BYTES: usize = 1 << 20;
/// How deep groups, substitutions, wrappers and scripts may nest.
pub const MAX_NESTING: usize = 100;
/// The work that one call may take. A step is one command on one path through the script, one
/// expanded word, or 64 bytes of expanded text.
pub const MAX_STEPS: usize = 1_000_000;
/// The memory for what one call is read into: its syntax, its words, its effects and the files that
/// it changes.
pub const MAX_HELD_BYTES: usize = 72 << 20;
/// The longest text that a file is worked out to have after an edit.
pub const MAX_EDITED_BYTES: usize = 16 << 20;
/// Linux gives up on a path after this many links.
pub const MAX_LINKS: usize = 40;
/// The kernel refuses a longer path.
pub const MAX_PATH_BYTES: usize = 4096;
