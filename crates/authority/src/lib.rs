//! The only code that says whether a yes or a no stands, and the only maker of a [`Permit`].
//!
//! It keeps the accepted policy, which lists the signers; the decisions that they signed; and the log.

mod acceptance;
mod accepted;
mod approved_contents;
mod authority;
pub mod decisions;
mod error;
pub mod finder;
pub mod items;
mod log;
mod pause;
mod permit;
pub mod plans;
mod project;
pub mod proposal;
mod remote;
mod statements;
mod status;
mod store;

pub use acceptance::{
    AcceptError, Acceptance, Enrolment, Scope, Step, accept_signed, changes_between,
    check_policy_request, clone_that_asks, enrol, forget, person,
};
pub use accepted::{
    Accepted, Broken, CHAIN_FOLDER, Caching, Chain, Compiled, Edits, Files, FolderId, InForce,
    Link, PROJECT_FILE, PolicyVersion, Registered, Registry, Repo, SourceFile, Sources, StateError,
    chain_folders, policy_quorum, publish, signs_policy, trust,
};
pub use approved_contents::ApprovedContents;
pub use authority::{
    AllowedCall, Approval, Authority, CallAnswer, CallRequest, DISCLOSED_TEXT, Damage, Disclosure,
    ItemDecisions, ItemStatus, Objection, RequestSummary, Source,
};
pub use error::AuthorityError;
pub use finder::{project_at, project_root};
pub use log::{
    Audit, Checkpoint, EntrySummary, Fault, Filter, Log, LogEntry, LogLine, LogStatus, Logged,
    Signatures, Unproven,
};
pub use pause::Pause;
pub use permit::Permit;
pub use project::{MACHINE, ProjectPolicy};
pub use remote::{RemoteInbox, RemoteState, SyncQuery};
pub use status::{RequestStatus, Status};
pub use store::Decided;
