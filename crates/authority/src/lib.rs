//! The log, the accepted policy and other state on disk.

mod accepted;
mod charter;
pub mod child;
pub mod decisions;
mod digest;
pub mod drafts;
pub mod files;
mod git;
mod grants;
pub mod health;
mod log;
mod pause;
mod places;
mod presence;
pub mod proposal;
pub mod text;

pub use accepted::{
    Accepted, Broken, CHAIN_FOLDER, Caching, Chain, Compiled, Edits, Files, FolderId, InForce,
    Link, PROJECT_FILE, PolicyVersion, Registered, Registry, Repo, SourceFile, Sources, StateError,
    chain_folders, policy_quorum, publish, signs_policy, trust,
};
pub use charter::{Charter, MACHINE};
pub use digest::{digest, hex};
pub use files::FileError;
pub use git::git_in;
pub use grants::{GrantError, Grants, Held};
pub use log::{Audit, Fault, Gate, Log, LogEntry, Logged, Signatures, Status, Unproven};
pub use pause::Pause;
pub use places::{POLICY_FILE, Places, PlacesError};
pub use presence::{InboxLock, Presence};
