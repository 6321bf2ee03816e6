//! One git command, with the analysis that it records its effects in.

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;

/// One git command.
pub(super) struct GitCommand<'g, 'a> {
    pub analysis: &'g mut Analysis<'a>,
    pub args: &'g Args<'g>,
    pub process: &'g Process,
}

impl<'g> GitCommand<'g, '_> {
    pub fn operands(&self) -> Vec<&'g str> {
        self.args.operands().collect()
    }

    pub fn is_dry_run(&self) -> bool {
        self.args.has("--dry-run") && !self.args.has("--no-dry-run")
    }
}
