//! Task files: `package.json` scripts, Makefiles and their kin.

use crate::analysis::{Analysis, Process};
use crate::catalogue::{Args, Runner};

impl Analysis<'_> {
    /// Follows the named tasks, or the default one, in `file` or the runner's usual file.
    pub fn run_tasks(
        &mut self,
        _runner: Runner,
        _names: &[String],
        _file: Option<&str>,
        _args: &Args<'_>,
        _process: &Process,
    ) {
    }
}
