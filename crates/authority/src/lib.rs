//! The log, the accepted policy and other state on disk.

mod accepted;
mod charter;
pub mod decisions;
pub mod drafts;
mod grants;
pub mod health;
mod log;
mod pause;
mod presence;
pub mod proposal;

pub use accepted::{
    Accepted, Broken, CHAIN_FOLDER, Caching, Chain, Compiled, Edits, Files, FolderId, InForce,
    Link, PROJECT_FILE, PolicyVersion, Registered, Registry, Repo, SourceFile, Sources, StateError,
    chain_folders, policy_quorum, publish, signs_policy, trust,
};
pub use charter::{Charter, MACHINE};
pub use grants::{GrantError, Grants, Held};
pub use log::{Audit, Fault, Gate, Log, LogEntry, Logged, Signatures, Status, Unproven};
pub use pause::Pause;
pub use presence::{InboxLock, Presence};
