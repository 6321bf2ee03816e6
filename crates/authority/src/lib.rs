//! The log, the accepted policy and other state on disk.

mod accepted;
pub mod decisions;
pub mod drafts;
mod grants;
pub mod health;
mod log;
mod pause;
mod presence;
mod project;
pub mod proposal;

pub use accepted::{
    Accepted, Broken, CHAIN_FOLDER, Caching, Chain, Compiled, Edits, Files, FolderId, InForce,
    Link, PROJECT_FILE, PolicyVersion, Registered, Registry, Repo, SourceFile, Sources, StateError,
    chain_folders, policy_quorum, publish, signs_policy, trust,
};
pub use grants::{GrantError, Grants, Held};
pub use log::{Audit, Checkpoint, Fault, Log, LogEntry, LogStatus, Logged, Signatures, Unproven};
pub use pause::Pause;
pub use presence::{InboxLock, Presence};
pub use project::{MACHINE, ProjectPolicy};
