//! The commands that put files back as git has them: `reset`, `checkout`, `restore` and `switch`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::command::GitCommand;
use crate::git_plan::pathspec::Pathspec;
use crate::git_plan::tree::{GitStep, PlannedHead, PlannedRepository};
use crate::{Content, FileState, GitQuestion, Target, TargetReach, word};

impl GitCommand<'_, '_> {
    pub(super) fn reset(&mut self) {
        let operands = self.operands();
        let revision = operands.first().copied().filter(|it| !matches!(*it, "HEAD" | "@"));
        if self.args.has("--hard --keep --merge") {
            let Some(repository) = self.repository_at_risk() else { return };
            if self.args.has("--hard") {
                self.discard_tracked(&repository);
                self.discard_in_the_way(&repository, revision);
            }
            let unwound = self.tree(&repository).and_then(|tree| tree.unwound_to.clone());
            if let Some(revision) = revision.or(unwound.as_deref())
                && let Some(branch) = self.likely_branch(&repository)
            {
                self.move_branch(&repository, &branch, Some(revision));
            }
        } else if let Some(repository) = self.repository() {
            let (revision, paths) = self.revision_and_paths();
            if paths.is_empty() && revision.is_some_and(|it| it != "HEAD") {
                self.tree_mut(&repository).unwound_to = revision.map(str::to_owned);
            }
            if !self.args.has("--soft") {
                let paths = self.pathspec(&repository, &paths, &repository.root);
                self.note(&repository, GitStep::Unstage(paths));
            }
        }
    }

    pub(super) fn checkout(&mut self) {
        let (revision, paths) = self.revision_and_paths();
        if paths.is_empty() && !self.args.has("--patch --pathspec-from-file") {
            self.switch_to(revision);
        } else {
            self.restore_files(revision, &paths);
        }
    }

    pub(super) fn switch(&mut self) {
        self.switch_to(self.args.operands().next());
    }

    pub(super) fn restore(&mut self) {
        let (paths, is_staged) = (self.operands(), self.args.has("--staged"));
        if !is_staged || self.args.has("--worktree") {
            self.restore_files(self.args.value("--source").or(is_staged.then_some("HEAD")), &paths);
        } else if let Some(repository) = self.repository() {
            let paths = self.pathspec(&repository, &paths, &repository.root);
            self.note(&repository, GitStep::Unstage(paths));
        }
    }

    pub(super) fn checkout_index(&mut self) {
        match self.args.value("--prefix") {
            Some(prefix) => self.analysis.write(&self.process.cwd, prefix, Content::Edited),
            None if self.args.has("--force") => self.restore_files(None, &self.operands()),
            None => {}
        }
    }

    pub(super) fn read_tree(&mut self) {
        if self.args.has("--reset")
            && self.args.has("-u")
            && !self.is_dry_run()
            && let Some(repository) = self.repository_at_risk()
        {
            self.discard_tracked(&repository);
        }
    }

    pub(super) fn discard_tracked(&mut self, repository: &PlannedRepository) {
        self.discard(repository, |change| {
            matches!(change.state, FileState::Tracked { .. } | FileState::Conflicted)
        });
    }

    /// A forced move to a revision overwrites the untracked files whose names that revision has.
    fn discard_in_the_way(&mut self, repository: &PlannedRepository, revision: Option<&str>) {
        let Some(revision) = revision.filter(|it| word::is_known(it)) else { return };
        let differing = self.ask(repository, GitQuestion::Differing(revision)).unwrap_or_default();
        let paths = differing.iter().map(|name| repository.root.join(name)).collect();
        self.discard_untracked(repository, &paths);
    }

    fn discard_untracked(&mut self, repository: &PlannedRepository, paths: &BTreeSet<PathBuf>) {
        self.discard(repository, |change| {
            matches!(change.state, FileState::Untracked | FileState::Ignored)
                && paths.contains(&change.path)
        });
    }

    fn switch_to(&mut self, revision: Option<&str>) {
        let replaced = self.args.value("-B");
        let discards = self.args.has("--force");
        let repository = match discards || replaced.is_some() {
            true => self.repository_at_risk(),
            false => self.repository(),
        };
        let Some(repository) = repository else { return };
        if discards {
            self.discard_tracked(&repository);
            self.discard_in_the_way(&repository, revision);
        }
        if let Some(branch) = replaced {
            self.move_branch(&repository, branch, revision.or(Some("HEAD")));
        }
        let new = self.args.value("-b").or(replaced).or(self.args.value("--orphan"));
        if new.is_some() && !self.args.has("--orphan") {
            self.hold(&repository, revision);
        }
        let is_name = |name: &&str| word::is_known(name) && *name != "-";
        if let Some(name) = new.or(revision).or(self.args.has("--detach").then_some("-")) {
            let branch = Some(name).filter(is_name).filter(|_| !self.args.has("--detach"));
            let head = PlannedHead { branch: branch.map(str::to_owned), is_new: new.is_some() };
            self.tree_mut(&repository).head = Some(head);
        }
    }

    /// Overwrites files from a revision, or else from the index. Taking one side of a conflict
    /// loses nothing.
    fn restore_files(&mut self, source: Option<&str>, paths: &[&str]) {
        let Some(repository) = self.repository_at_risk() else { return };
        let paths = self.pathspec(&repository, paths, &self.folder());
        self.discard(&repository, |change| match change.state {
            FileState::Tracked { unstaged, .. } if unstaged || source.is_some() => {
                paths.matches(&change.path)
            }
            _ => false,
        });
        self.edit_named(&paths);
        if let Some(source) = source.filter(|it| !matches!(*it, "HEAD" | "@")) {
            self.take_versions(&repository, source, &paths);
        }
    }

    /// Finds the files that get another revision's contents, which may be untracked ones.
    fn take_versions(&mut self, repository: &PlannedRepository, source: &str, paths: &Pathspec) {
        let differing = self.ask(repository, GitQuestion::Differing(source)).unwrap_or_default();
        let differing = differing.iter().map(|name| repository.root.join(name));
        let differing: BTreeSet<_> = differing.filter(|path| paths.matches(path)).collect();
        self.discard_untracked(repository, &differing);
        for path in differing.into_iter().filter(|path| !paths.named.contains(path)) {
            self.analysis.write_target(Target::at(path), Content::Edited, TargetReach::default());
        }
    }
}

impl<'g> GitCommand<'g, '_> {
    /// Without a `--`, a first operand is a revision unless only a file has that name.
    fn revision_and_paths(&mut self) -> (Option<&'g str>, Vec<&'g str>) {
        let (operands, (before, after)) = (self.operands(), self.args.split_at_dashes());
        let has_revision = match (before.first(), after) {
            (None, _) => false,
            (Some(_), Some(_)) => true,
            (Some(first), None) => self.args.has("-b -B --detach") || !self.is_path(first),
        };
        let mut operands = operands.into_iter();
        (has_revision.then(|| operands.next()).flatten(), operands.collect())
    }

    fn is_path(&mut self, word: &str) -> bool {
        let is_no_name = word.starts_with(['.', '/'])
            || word.ends_with('/')
            || word.contains(['*', '?', '['])
            || word.starts_with(':')
            || self.args.has("--ours --theirs")
            || self.analysis.selection(word).is_some();
        let path = self.folder().join(word);
        let is_commit = |git: &mut Self| {
            let answer = git.repository().and_then(|it| git.ask(&it, GitQuestion::Commit(word)));
            answer.is_some_and(|commits| !commits.is_empty())
        };
        // A deleted file's folder usually still exists.
        let may_be_gone = || {
            path.extension().is_some()
                && word.contains('/')
                && path.parent().is_some_and(|folder| self.analysis.entry(folder).is_some())
        };
        is_no_name || ((self.analysis.entry(&path).is_some() || may_be_gone()) && !is_commit(self))
    }
}
