//! The git checkouts that a snapshot comes across.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use vetogate_sys::{Checkout, GitError, System};

use crate::error::{Result, SnapshotError};
use crate::git::OpenWorktree;
use crate::objects::Objects;
use crate::stamp::Moment;
use crate::state::State;

pub struct Checkouts<'a> {
    pub system: &'a System,
    pub objects: &'a Objects,
    pub earlier: &'a State,
    pub began: Moment,
    pub deadline: Instant,
    /// By the top of each.
    pub opened: Mutex<BTreeMap<PathBuf, Opened<'a>>>,
}

#[derive(Clone)]
pub enum Opened<'a> {
    Read(Arc<OpenWorktree<'a>>),
    /// Git refuses it, so it counts as lost.
    Broken,
    /// Git could not be run.
    Unread,
}

impl<'a> Checkouts<'a> {
    /// `None` if git can give nothing back there, so that every file has to be stored.
    pub fn open(&self, top: &Path) -> Result<Option<Arc<OpenWorktree<'a>>>> {
        let all = || self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all().get(top).cloned();
        let opened = match (known, Checkout::at(top)) {
            (Some(opened), _) => opened,
            (None, None) => Opened::Broken,
            (None, Some(checkout)) => {
                let (earlier, times) = (self.earlier.worktree(top), (self.began, self.deadline));
                match OpenWorktree::open((self.system, self.objects), &checkout, earlier, times) {
                    Ok(worktree) => Opened::Read(Arc::new(worktree)),
                    Err(error) => Opened::after(error)?,
                }
            }
        };
        all().insert(top.to_owned(), opened.clone());
        Ok(if let Opened::Read(worktree) = opened { Some(worktree) } else { None })
    }

    pub fn all(&self) -> BTreeMap<PathBuf, Opened<'a>> {
        self.opened.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Opened<'_> {
    /// What an error says of a checkout. Any that is not about the checkout ends the snapshot.
    pub fn after(error: SnapshotError) -> Result<Self> {
        match error {
            SnapshotError::Git(GitError::Failed(_)) => Ok(Self::Broken),
            SnapshotError::Git(GitError::NotRun(_)) => Ok(Self::Unread),
            SnapshotError::Git(GitError::TimedOut(_)) => Err(SnapshotError::TimedOut),
            other => Err(other),
        }
    }
}
