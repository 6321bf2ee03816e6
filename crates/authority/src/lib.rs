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
    AcceptError, AcceptTarget, Acceptance, Enrolment, SigningStep, accept_signed, changes_between,
    check_policy_request, clone_that_asks, enrol, forget,
};
pub use accepted::{
    Accepted, BrokenFile, CHAIN_FOLDER, Caching, ChainLink, Compiled, Files, FolderId, InForce,
    PROJECT_FILE, PlaceInRepository, PolicyChain, PolicyEdits, PolicyVersion, ProgramFile,
    Registered, Registry, Sources, StateError, chain_folders, policy_quorum, publish, signs_policy,
    trust,
};
pub use approved_contents::ApprovedContents;
pub use authority::{
    AllowedCall, Authority, CallAnswer, CallObjection, CallRequest, DISCLOSED_TEXT, Damage,
    DecisionSource, Disclosure, ItemDecisions, ItemStatus, RequestSummary, VerifiedApproval,
};
pub use error::AuthorityError;
pub use finder::{project_at, project_root};
pub use log::{
    Checkpoint, EntrySummary, Log, LogAudit, LogEntry, LogFault, LogFilter, LogLine, LogStatus,
    Logged, StatementAudit, Unproven, person,
};
pub use pause::Pause;
pub use permit::Permit;
pub use project::{MACHINE, ProjectPolicy};
pub use remote::{RemoteInbox, RemoteState, SyncError, SyncQuery};
pub use status::{DecisionStatus, RequestStatus};
pub use store::Decided;
