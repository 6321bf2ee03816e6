//! What becomes of one item in an `undo` or a `restore`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::changes::{Change, Item};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "fate")]
pub enum Fate {
    Restored,
    /// It was not there at the time.
    Removed,
    /// It is still as it was in the snapshot.
    Unchanged,
    /// It has changed since, and is left alone.
    Newer,
    /// A person changed it between two turns, so it goes back only to how they left it.
    Interleaved,
    /// The branch has moved since, and is left alone. This commit was its tip.
    Moved {
        commit: String,
    },
    /// The snapshot has no copy of it.
    NotKept,
    /// No copy can be kept of what is there now, so that is left alone.
    Irreplaceable,
    /// It may be another form of a file that is gone and has no copy, so it is left alone.
    LastTrace,
    /// A repository or a worktree that was not there at the time. It is left alone.
    NewRepository,
    /// The branch of such a worktree.
    CheckedOut,
    Failed {
        why: String,
    },
}

/// The steps of a plan that could not be taken.
pub type Failures = BTreeMap<Item, Fate>;

impl Fate {
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Restored | Self::Removed | Self::Unchanged)
    }

    pub(crate) fn of_step(step: &Change) -> Self {
        if step.after.is_some() { Self::Restored } else { Self::Removed }
    }
}
