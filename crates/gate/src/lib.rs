//! Judges a tool call against the machine and the accepted policy.

mod acceptance;
mod caveat;
mod crew;
mod disk;
mod evidence;
pub mod forward;
pub mod github;
mod hindsight;
pub mod hook;
mod identity;
mod kept;
pub mod message;
pub mod opaque;
pub mod plans;
mod projects;
pub mod proposals;
mod reach;
mod ruling;
mod session;

pub use acceptance::{
    AcceptError, Acceptance, Enrolment, Scope, Step, accept_signed, changes_between,
    check_policy_request, clone_that_asks, enrol, forget, person,
};
pub use caveat::Caveat;
pub use disk::DiskFacts;
pub use hindsight::{Doubt, Hindsight, Moment};
pub use identity::Identity;
pub use kept::{Fate, Kept, Restored};
pub use projects::{charter_at, project_root};
pub use ruling::{Objector, Purpose, Ruling, rule};
pub use session::Session;
