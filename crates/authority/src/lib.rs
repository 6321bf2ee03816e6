//! The log, the accepted policy and other state on disk.

mod acceptance;
mod accepted;
pub mod decisions;
pub mod drafts;
pub mod finder;
mod grants;
mod log;
mod pause;
mod project;
pub mod proposal;

pub use acceptance::{
    AcceptError, Acceptance, Enrolment, Scope, Step, accept_signed, changes_between,
    check_policy_request, clone_that_asks, enrol, forget, person,
};
pub use accepted::{
    Accepted, Broken, CHAIN_FOLDER, Caching, Chain, Compiled, Edits, Files, FolderId, InForce,
    Link, PROJECT_FILE, PolicyVersion, Registered, Registry, Repo, SourceFile, Sources, StateError,
    chain_folders, policy_quorum, publish, signs_policy, trust,
};
pub use finder::{project_at, project_root};
pub use grants::{GrantError, Grants, Held};
pub use log::{
    Audit, Checkpoint, Fault, Filter, Log, LogEntry, LogStatus, Logged, Signatures, Unproven,
};
pub use pause::Pause;
pub use project::{MACHINE, ProjectPolicy};
