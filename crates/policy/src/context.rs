//! What a verdict depends on besides the call and the policy.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use vetogate_effects::Facts;

/// All paths are absolute, with links resolved.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub facts: &'a dyn Facts,
    /// The folder that holds `vetogate.toml`. Without one, the repository or folder that the
    /// call starts in stands for the project.
    pub project: Option<&'a Path>,
    /// Scratch folders besides the usual ones, such as `TMPDIR`.
    pub scratch: &'a [PathBuf],
    pub own: &'a OwnPaths,
    pub signer_enrolled: bool,
    /// File names that differ only in letter case are the same file, as on macOS.
    pub ignores_case: bool,
    pub now: Timestamp,
}

/// Where Vetogate itself lives.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct OwnPaths {
    pub executables: Vec<PathBuf>,
    /// The folder of the accepted policy, the queue, the log and, in `keys`, the keys.
    pub state: PathBuf,
    /// The folder of the user's policy and programs.
    pub config: PathBuf,
}
