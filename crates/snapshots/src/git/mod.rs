//! What only git holds: refs, stashes, the index and unpushed commits.
//!
//! Taking a snapshot only reads the repository, and runs git only where its files have changed.

mod command;
mod form;
mod history;
mod index;
mod repair;
mod stamps;
mod worktree;

pub use command::{ChangedFiles, Repository};
pub use form::{History, Index, IndexEntry, Pack, Refs, Stash, Target, Version, Worktree};
pub use history::{read_history, read_refs, unpushed_bytes};
pub use index::write_index;
pub use repair::{fetch_if_incomplete, make_skeleton, set_ref, set_stashes, unpack};
pub use stamps::{OWN_FILES, SHARED_FILES};
pub use worktree::{OpenWorktree, linked_worktrees};
