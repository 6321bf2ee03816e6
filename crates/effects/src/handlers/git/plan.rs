//! What the git commands of a call have done so far.
//!
//! Steps are only noted. They are played on git's list of changes when a later command would lose
//! something, so that `git stash && git pull` asks git nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::pathspec::Pathspec;
use super::repository::Repository;
use crate::analysis::Analysis;
use crate::{Change, Dismiss, FileState};

#[derive(Debug, Clone, Default)]
pub(crate) struct GitPlan {
    pub(super) trees: BTreeMap<PathBuf, Tree>,
    /// Settings from `-c` and from variables, while the command that has them is read.
    pub(super) overrides: Vec<(String, String)>,
}

impl GitPlan {
    /// How many entries a copy of it has to copy.
    pub fn size(&self) -> usize {
        self.trees
            .values()
            .map(|it| 8 + it.steps.len() + it.deleted.len() + it.settings.len())
            .sum()
    }
}

/// What has happened in one work tree.
#[derive(Debug, Clone, Default)]
pub(super) struct Tree {
    /// Set if the call itself makes this work tree.
    pub made: Option<Repository>,
    pub steps: Vec<Rc<Step>>,
    pub head: Option<Head>,
    /// Branches that got a commit (`true`), or whose commits were put under another name too.
    pub has_own_commits: BTreeMap<String, bool>,
    /// The branches that the call has deleted.
    pub deleted: Vec<String>,
    /// The revision of a reset that turned commits into changes.
    pub unwound_to: Option<String>,
    /// The stash that was applied, which makes dropping it the same as a `pop`.
    pub applied_stash: Option<usize>,
    pub settings: Vec<(String, String)>,
}

/// The branch that the call has switched to.
#[derive(Debug, Clone)]
pub(super) struct Head {
    pub branch: Option<String>,
    pub is_new: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Step {
    Stage(Pathspec, Takes),
    Unstage(Pathspec),
    /// Commits the index, or only these paths.
    Commit(Option<Pathspec>),
    Stash(Pathspec, Takes),
}

/// How far a command reaches beyond the files that git knows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Takes {
    Staged,
    Tracked,
    Untracked,
    Ignored,
}

impl Takes {
    pub fn includes(self, state: FileState) -> bool {
        self >= match state {
            FileState::Tracked { unstaged: false, .. } => Self::Staged,
            FileState::Untracked => Self::Untracked,
            FileState::Ignored => Self::Ignored,
            _ => Self::Tracked,
        }
    }
}

impl Step {
    /// The work of applying it to one file.
    fn cost(&self) -> usize {
        match self {
            Self::Stage(paths, _)
            | Self::Unstage(paths)
            | Self::Commit(Some(paths))
            | Self::Stash(paths, _) => paths.cost(),
            Self::Commit(None) => 1,
        }
    }

    /// The state of a file after this step. `None` once git keeps all of it.
    fn after(&self, path: &Path, state: FileState) -> Option<FileState> {
        let tracked = |staged, unstaged| Some(FileState::Tracked { staged, unstaged });
        match (self, state) {
            (_, FileState::Deleted) => Some(state),
            (Self::Stage(paths, takes), _) if takes.includes(state) && paths.matches(path) => {
                tracked(true, false)
            }
            (Self::Unstage(paths), FileState::Tracked { .. }) if paths.matches(path) => {
                tracked(false, true)
            }
            (Self::Commit(None), FileState::Tracked { unstaged, .. }) => {
                tracked(false, true).filter(|_| unstaged)
            }
            (Self::Commit(Some(paths)), FileState::Tracked { .. }) if paths.matches(path) => None,
            (Self::Stash(paths, takes), _) if takes.includes(state) && paths.matches(path) => None,
            _ => Some(state),
        }
    }
}

impl Analysis<'_> {
    /// What differs from `HEAD` by now. `None` when git cannot say, and the call then asks.
    pub(super) fn changes_by_now(&mut self, root: &Path) -> Option<Vec<Change>> {
        let tree = self.git.trees.get(root);
        let before: Vec<Change> = match tree.and_then(|tree| tree.made.as_ref()) {
            Some(_) => {
                let present = self.facts.list(root).into_iter();
                let untracked = |path| Change { path, state: FileState::Untracked };
                present.map(|(name, _)| untracked(root.join(name))).collect()
            }
            None => self.facts.changes(root).ok()?.to_vec(),
        };
        let steps = tree.map_or(&[][..], |tree| &tree.steps);
        self.count(before.len() * (1 + steps.iter().map(|it| it.cost()).sum::<usize>()) / 16)
            .then_some(())?;
        let played = before.into_iter().filter_map(|Change { path, state }| {
            let state = steps.iter().try_fold(state, |state, step| step.after(&path, state))?;
            Some(Change { path, state })
        });
        Some(played.collect())
    }

    /// Whether the call has committed or stashed all that was uncommitted at or below a path.
    pub(crate) fn is_saved_in_git(&self, path: &Path) -> bool {
        let saves = |step: &Rc<Step>| matches!(**step, Step::Commit(_) | Step::Stash(..));
        let mut trees = path.ancestors().filter_map(|root| self.git.trees.get_key_value(root));
        let Some((root, tree)) = trees.next() else { return false };
        self.count(tree.steps.len() / 64);
        if tree.made.is_some() || !tree.steps.iter().any(saves) || self.facts.entry(path).is_none()
        {
            return false;
        }
        let is_left = |change: &Change| {
            let mut steps = tree.steps.iter();
            (change.path.starts_with(path) || path.starts_with(&change.path))
                && steps.try_fold(change.state, |it, step| step.after(&change.path, it)).is_some()
        };
        let is_saved =
            |changes: Rc<[Change]>| self.count(changes.len() / 64) && !changes.iter().any(is_left);
        self.facts
            .changes(root)
            .or_dismiss("the path then counts as not saved")
            .is_some_and(is_saved)
    }
}
