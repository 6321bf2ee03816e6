//! What a task runner is asked to do, and which file it reads.

use std::path::{Path, PathBuf};

use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;

/// What a runner is asked to do.
pub(super) struct TaskRequest<'r> {
    pub names: &'r [String],
    /// The task file, if the command names it.
    pub file: Option<&'r str>,
    pub args: &'r Args<'r>,
    pub process: &'r Process,
}

impl TaskRequest<'_> {
    /// The file that the command names, or else the nearest with one of the usual names.
    pub fn task_file(&self, analysis: &Analysis<'_>, usual: &[&str]) -> Option<PathBuf> {
        match self.file.map(|file| analysis.path(&self.process.cwd, file)) {
            Some(path) => analysis.first_in(&path, usual).or(Some(path)),
            None => analysis.nearest(&self.process.cwd, usual),
        }
    }

    /// The words that are passed on to the task.
    pub fn forwarded(&self) -> &[String] {
        let words = match (self.args.words_from_operand(0), self.names) {
            ([first, rest @ ..], [name]) if first == name => rest,
            _ => self.args.split_at_dashes().1.unwrap_or_default(),
        };
        words.strip_prefix(&["--".to_owned()]).unwrap_or(words)
    }
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
