//! The store of unsaved work.
//!
//! A snapshot lists every file of a project. The bytes of a file that the checked-out commit holds
//! stay with git, and all others go into a content-addressed store, as do the git objects that no
//! remote has. `undo` and `restore` compare snapshots item by item.

mod any_path;
mod apply;
mod budget;
mod bundle;
mod capture;
mod changes;
mod checkouts;
mod commits;
mod contents;
mod database;
mod error;
mod fate;
mod git;
mod listing;
mod lookup;
mod losses;
mod migrate;
mod numbers;
mod objects;
mod omissions;
mod outcome;
mod plan;
mod restore;
mod room;
mod saved;
mod scan;
mod snapshot;
mod stamp;
mod state;
mod store;
mod take;
mod tool_folders;
mod tree;
mod turns;
mod undo;
mod work;

pub use apply::Applied;
pub use budget::expire;
pub use commits::Commit;
pub use contents::Contents;
pub use error::SnapshotError;
pub use fate::Fate;
pub use git::unpushed_bytes;
pub use losses::Loss;
pub use migrate::migrate;
pub use omissions::{Cause, Omission};
pub use outcome::Outcome;
pub use plan::Plan;
pub use restore::{Choice, Restore};
pub use room::Limits;
pub use snapshot::{End, Occasion, Reason, Snapshot};
pub use stamp::Moment;
pub use store::Store;
pub use take::{Extent, HOOK_TIMEOUT, LONG_TIMEOUT, Writer};
pub use tool_folders::is_tool_folder;
pub use turns::ABANDONED_AFTER;
pub use undo::{Preview, Undo};
pub use work::{FileChange, Revision, Work};
