//! What a verdict depends on besides the call and the policy.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use vetogate_effects::{Call, Facts, MemoryFacts};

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

/// Hands `work` the context of an imaginary project.
pub(crate) fn imagined<T>(facts: &MemoryFacts, work: impl FnOnce(&Context<'_>) -> T) -> T {
    work(&Context {
        facts,
        project: Some(Path::new(MemoryFacts::PROJECT)),
        scratch: &[],
        own: &OwnPaths::default(),
        signer_enrolled: false,
        ignores_case: false,
        now: Timestamp::UNIX_EPOCH,
    })
}

/// A shell call in the imaginary project.
pub(crate) fn shell_call(command: &str) -> Call {
    Call::shell(command, MemoryFacts::PROJECT)
}
