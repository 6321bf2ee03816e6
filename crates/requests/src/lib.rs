//! Filing requests, waiting for them and deciding them, whether their queue is here or remote.
//!
//! An asker calls [`Requests::file`] and [`Requests::wait`]. For a person, [`Requests::draft`] turns
//! typed answers into a statement, and [`Requests::submit`] takes it once they have signed it.
//! Whether a decision stands is for [`vetogate_authority`] to say.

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
mod published;
pub mod remote;
mod remote_queue;
mod requests;
mod submit;
mod terms;

pub use deciders::DecisionInForce;
pub use draft::{Choice, Reach, Reply};
pub use error::{Error, Result};
pub use filing::{Filing, section};
pub use requests::Requests;
pub use terms::terms;
