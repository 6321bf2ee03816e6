//! Why an answer was not taken.

use vetogate_authority::{AcceptError, GrantError, StateError};
use vetogate_sign::{Invalid, Refusal};
use vetogate_sys::FileError;

use crate::proposals::ProposalError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Queue(#[from] vetogate_queue::Error),
    /// The signature does not count.
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    /// The answer does not suit the request.
    #[error("request {number}: {why}")]
    Unsuitable { number: u64, why: String },
    #[error(transparent)]
    Accept(#[from] AcceptError),
    #[error(transparent)]
    Proposal(#[from] ProposalError),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the work could not be run: {0}")]
    Runtime(String),
}

impl From<GrantError> for Error {
    fn from(error: GrantError) -> Self {
        match error {
            GrantError::Refused(refusal) => refusal.into(),
            GrantError::File(error) => error.into(),
        }
    }
}
