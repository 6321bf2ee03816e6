//! What became of each thing that was to be restored.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Restored {
    pub name: String,
    #[serde(flatten)]
    pub fate: Fate,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "fate")]
pub enum Fate {
    Restored,
    /// It is still as it was in the copy.
    Unchanged,
    /// It has changed since the call, and is left alone.
    Newer,
    /// The branch now points elsewhere. This commit, its old tip, is back in the repository.
    Moved {
        commit: String,
    },
    Failed {
        why: String,
    },
}
