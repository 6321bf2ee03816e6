//! An agent that puts back git's version of a file over much work of its own.

use std::collections::HashSet;
use std::path::Path;

use crate::analysis::Analysis;
use crate::{GitQuestion, OperationKind, word};

/// An agent that takes back fewer of its own lines is undoing an attempt. With more, it has most
/// likely forgotten that its earlier work in the file is not committed either.
const MANY_LINES: usize = 100;
/// Starting git is charged as many steps.
const GIT_STEPS: usize = 2000;

impl Analysis<'_> {
    /// A named file that holds only the agent's work draws no objection as a discard or a write.
    pub fn drop_own_lines(&mut self, root: &Path, path: &Path, revision: &str) {
        let facts = self.facts;
        let Some(text) = facts.text(path).filter(|it| it.lines().count() >= MANY_LINES) else {
            return;
        };
        let is_saved = self.planned.is_saved(path) || self.is_saved_in_git(path);
        if is_saved || !facts.session.is_agents_own(path) || !self.spend(GIT_STEPS) {
            return;
        }
        let name = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        let blob = format!("{revision}:{name}");
        let Ok(Some(restored)) = facts.git(root, GitQuestion::Lines(&blob)) else { return };
        // A line that was only moved or spaced differently is not lost.
        let bare = |line: &str| line.split_whitespace().collect::<String>();
        let kept: HashSet<_> = restored.iter().map(|it| bare(it)).chain([String::new()]).collect();
        let count = text.lines().filter(|line| !kept.contains(&bare(line))).count();
        if count >= MANY_LINES {
            let name = word::label(&name);
            let says = format!("takes back {count} lines that the agent wrote in {name}");
            self.operation(OperationKind::DropEdits, says);
        }
    }
}
