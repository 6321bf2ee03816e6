//! Files that git does not track here, and replaces because another revision has their names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::command::GitCommand;
use crate::git_plan::tree::PlannedRepository;
use crate::{Change, FileState, GitQuestion, word};

impl GitCommand<'_, '_> {
    /// Git refuses to overwrite an untracked file, but not an ignored one. A command that takes only
    /// some of the revision's files says which with `taken`.
    pub(super) fn overwrite_ignored(
        &mut self,
        repository: &PlannedRepository,
        revision: &str,
        taken: Option<GitQuestion<'_>>,
    ) {
        let mut paths = self.in_the_way(repository, revision, false);
        if let Some(question) = taken.filter(|_| !paths.is_empty()) {
            let taken = self.ask_paths(repository, question);
            paths.retain(|path| {
                taken.range(path.clone()..).next().is_some_and(|it| it.starts_with(path))
            });
        }
        self.overwrite(repository, &paths, |state| state == FileState::Ignored);
    }

    /// For a forced move.
    pub(super) fn overwrite_untracked(&mut self, repository: &PlannedRepository, revision: &str) {
        let paths = self.in_the_way(repository, revision, true);
        self.overwrite(repository, &paths, |state| {
            matches!(state, FileState::Untracked | FileState::Ignored)
        });
    }

    /// A work tree that the call itself makes has nothing lying about.
    fn in_the_way(
        &mut self,
        repository: &PlannedRepository,
        revision: &str,
        is_forced: bool,
    ) -> BTreeSet<PathBuf> {
        let is_made = self.tree(repository).is_some_and(|tree| tree.made.is_some());
        match is_made || !word::is_known(revision) {
            true => BTreeSet::new(),
            false => self.ask_paths(repository, GitQuestion::InTheWay { revision, is_forced }),
        }
    }

    /// Discards what is at or below these paths, and in a state that `is_lost` accepts.
    pub(super) fn overwrite(
        &mut self,
        repository: &PlannedRepository,
        paths: &BTreeSet<PathBuf>,
        is_lost: impl Fn(FileState) -> bool,
    ) {
        if paths.is_empty() {
            return;
        }
        let mut lost = Vec::new();
        let is_there = |path: &&PathBuf| self.analysis.facts.entry(path).is_some();
        let is_named = |path: &Path| path.ancestors().any(|it| paths.contains(it));
        for Change { path, state } in
            self.analysis.changes_by_now(&repository.root).into_iter().flatten()
        {
            if is_lost(state) && is_named(&path) {
                lost.push(path);
            } else if is_lost(state) {
                // An ignored folder is one entry, of which only a part may be replaced.
                let inside = paths.range(path.clone()..).take_while(|it| it.starts_with(&path));
                lost.extend(inside.filter(is_there).cloned());
            }
        }
        self.discard_paths(lost);
    }
}
