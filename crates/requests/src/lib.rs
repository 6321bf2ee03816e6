//! Filing requests, waiting for them and deciding them, whether their queue is here or remote.
//!
//! An asker calls [`Requests::file`] and [`Requests::wait`]. For a person, [`Requests::draft`] turns
//! typed answers into a statement, and [`Requests::submit`] takes it once they have signed it.
//! Whether a decision stands is for [`vetogate_authority`] to say.

pub mod access;
mod approval;
mod asking;
mod consequence;
mod deciders;
mod draft;
mod error;
mod filing;
mod intent;
mod lasting;
pub mod layout;
mod periods;
pub mod proposals;
pub mod proposing;
mod published;
mod questions;
pub mod records;
pub mod remote;
mod remote_queue;
mod reply;
mod requests;
mod signing;
mod submit;
mod terms;
mod withheld;

pub use approval::{ApprovalTerms, UnsuitableTerms};
pub use deciders::DecisionInForce;
pub use error::{Error, Result};
pub use filing::{Filing, section};
pub use reply::{Choice, Reach, Reply};
pub use requests::Requests;
pub use signing::{UnsignedBatch, begins_another_approval};
pub use terms::terms;
pub use withheld::withheld;
