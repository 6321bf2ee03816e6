//! `git stash`.

use std::collections::HashSet;

use super::command::GitCommand;
use super::repository::ASSUMED_UNCHANGED;
use crate::git_plan::pathspec::Pathspec;
use crate::git_plan::tree::{FileCoverage, GitStep, PlannedRepository};
use crate::{Change, GitQuestion, OperationKind, word};

impl GitCommand<'_, '_> {
    pub(super) fn stash(&mut self) {
        let operands = self.operands();
        let has_command = !self.args.split_at_dashes().0.is_empty();
        let (command, rest) = match operands.split_first() {
            Some((command, rest)) if has_command => (*command, rest),
            _ => ("push", operands.as_slice()),
        };
        let index = rest.first().map_or(Some(0), |name| {
            name.trim_start_matches("stash@{").trim_end_matches('}').parse().ok()
        });
        let repository = match command {
            "drop" | "clear" => self.repository_at_risk(),
            _ => self.repository(),
        };
        let Some(repository) = repository else { return };
        match command {
            "push" => self.save(&repository, rest),
            "save" => self.save(&repository, &[]),
            "pop" | "apply" | "branch" => {
                let tree = self.tree_mut(&repository);
                let own = tree.steps.iter().rposition(|step| matches!(**step, GitStep::Stash(..)));
                own.map(|place| tree.steps.remove(place));
                tree.applied_stash = index.filter(|_| command == "apply");
            }
            "drop"
                if index.is_some() && self.tree_mut(&repository).applied_stash.take() == index => {}
            "drop" => self.drop_stashes(&repository, index),
            "clear" => self.drop_stashes(&repository, None),
            _ => {}
        }
    }

    fn save(&mut self, repository: &PlannedRepository, paths: &[&str]) {
        let options = [
            ("--all", FileCoverage::Ignored),
            ("--include-untracked", FileCoverage::Untracked),
            ("--staged", FileCoverage::Staged),
        ];
        let takes = options.into_iter().find(|(option, _)| self.args.has(option));
        let takes = takes.map_or(FileCoverage::Tracked, |(_, takes)| takes);
        // What a prompt or an unknown word picks cannot be counted as saved.
        let is_certain = !self.args.has("--patch --pathspec-from-file")
            && paths.iter().all(|path| word::is_known(path));
        let taken = self.pathspec(repository, paths, &repository.root);
        self.take_from_others(repository, &taken, takes);
        if is_certain && paths.is_empty() && takes > FileCoverage::Staged {
            self.reset_after_stash(repository, takes);
        }
        let saved = if is_certain { taken } else { Pathspec::default() };
        self.note(repository, GitStep::Stash(saved, takes));
    }

    /// If there is anything to stash, a hard reset follows. That also takes the edits which git did
    /// not see, and so did not stash.
    fn reset_after_stash(&mut self, repository: &PlannedRepository, takes: FileCoverage) {
        if self.analysis.facts.may_assume_unchanged(&repository.root)
            && !self.changed_paths(repository, |change| takes.includes(change.state)).is_empty()
        {
            self.discard(repository, |change| change.state == ASSUMED_UNCHANGED);
        }
    }

    /// Git is run only if another session has written here.
    fn take_from_others(
        &mut self,
        repository: &PlannedRepository,
        paths: &Pathspec,
        takes: FileCoverage,
    ) {
        let theirs =
            HashSet::<_>::from_iter(self.analysis.facts.edited_by_others(&repository.root));
        if !theirs.iter().any(|path| paths.matches(path)) {
            return;
        }
        let taken = self.changed_paths(repository, |Change { path, state }| {
            takes.includes(*state) && theirs.contains(path) && paths.matches(path)
        });
        let Some(first) = taken.first() else { return };
        let first = first.strip_prefix(&repository.root).unwrap_or(first).to_string_lossy();
        let more = match taken.len() - 1 {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let says =
            format!("stashes another agent session's edits in {}{more}", word::label(&first));
        self.analysis.operation(OperationKind::TakeOthersEdits, says);
    }

    /// Drops the stash with this index, or any.
    pub(super) fn drop_stashes(&mut self, repository: &PlannedRepository, index: Option<usize>) {
        if repository.history.is_none() {
            return;
        }
        let steps = self.tree(repository).into_iter().flat_map(|tree| &tree.steps);
        let own = steps.filter(|step| matches!(***step, GitStep::Stash(..))).count();
        let mut stashes = vec!["what this call stashes".to_owned(); own];
        match self.ask(repository, GitQuestion::Stashes) {
            Some(earlier) => stashes.extend(earlier),
            None => {
                return self
                    .analysis
                    .operation(OperationKind::DropStash, OperationKind::DropStash.summary());
            }
        }
        let dropped = index.map_or(stashes.get(..), |index| stashes.get(index..=index));
        let says = match dropped.unwrap_or_default() {
            [] => return,
            // Among several, an earlier drop or a loop would make this one mean another.
            [_] if own == 0 && stashes.len() == 1 && self.is_stash_committed(repository) => return,
            [only] => format!("drops a stash: {}", word::label(only)),
            all @ [newest, ..] => {
                format!("drops {} stashes, the newest being: {}", all.len(), word::label(newest))
            }
        };
        self.analysis.operation(OperationKind::DropStash, says);
    }

    /// Whether the current branch holds each file of the newest stash just as the stash does.
    fn is_stash_committed(&mut self, repository: &PlannedRepository) -> bool {
        // A stash's parents are its base, its index and, if it has any, its untracked files.
        let questions = [
            GitQuestion::Commit("refs/stash^3"),
            GitQuestion::Differing("refs/stash^1..refs/stash"),
            GitQuestion::Differing("refs/stash"),
            GitQuestion::Differing("refs/stash^1..refs/stash^2"),
            GitQuestion::Differing("refs/stash^2"),
        ];
        let [Some(untracked), Some(edited), Some(unlike), Some(staged), Some(unlike_index)] =
            questions.map(|question| self.ask(repository, question))
        else {
            return false;
        };
        let are_held = |files: &[String], differing: &[String]| {
            HashSet::<&String>::from_iter(files).is_disjoint(&HashSet::from_iter(differing))
        };
        repository.branch.is_some()
            && untracked.is_empty()
            && !edited.is_empty()
            && are_held(&edited, &unlike)
            && are_held(&staged, &unlike_index)
    }
}
