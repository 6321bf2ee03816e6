//! Judges a tool call against the machine and the accepted policy.

mod acceptance;
mod agents;
mod backup;
mod caveat;
mod disk;
mod evaluation;
mod evidence;
pub mod forward;
pub mod github;
pub mod hook;
mod identity;
pub mod message;
pub mod opaque;
pub mod plans;
mod projects;
pub mod proposals;
mod reach;
mod session;

pub use acceptance::{
    AcceptError, Acceptance, Enrolment, Scope, Step, accept_signed, changes_between,
    check_policy_request, clone_that_asks, enrol, forget, person,
};
pub use backup::{Backup, Fate, Restored};
pub use caveat::Caveat;
pub use disk::DiskFacts;
pub use evaluation::{Evaluation, Objector, Purpose, own_paths, rule, scratch_folder};
pub use identity::Identity;
pub use projects::{project_at, project_root};
pub use session::Session;
