//! Why a request could not be filed or decided.

use vetogate_authority::{AcceptError, AuthorityError, StateError};
use vetogate_sign::{Invalid, Kind, Refusal};
use vetogate_sys::FileError;

use crate::proposals::ProposalError;
use crate::remote::RemoteError;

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
    #[error(transparent)]
    Remote(#[from] RemoteError),
    #[error("the project has no accepted policy here")]
    NoProject,
    #[error("no accepted policy holds this folder: run `vetogate init`")]
    NotGuarded,
    #[error("this folder is in no project: run `vetogate init`")]
    OutsideProjects,
    #[error("nobody could sign this {0}: a person has to run `vetogate signer add` first")]
    NoSigner(Kind),
    #[error("nobody could sign an answer: a person has to run `vetogate signer add` first")]
    NobodyToAnswer,
    #[error("request {0} has no signer here: run `vetogate signer add` in its project")]
    NoSignerHere(u64),
    #[error("no signer may decide request {0} and all before it")]
    NoCommonSigner(u64),
    #[error("request {0} has just been altered")]
    Altered(u64),
    #[error("request {0} is not in the queue: use `vetogate plan revoke` on its record")]
    RevokedByRecord(u64),
    #[error("request {0} asks no questions")]
    NoQuestions(u64),
    #[error("request {0} holds other questions")]
    OtherQuestions(u64),
}

impl Error {
    /// Turns an invalid signature into `None`, and passes on every other error.
    pub(crate) fn unless_refused<T>(result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(Self::Refused(_)) => Ok(None),
            other => other.map(Some),
        }
    }
}

impl From<AuthorityError> for Error {
    fn from(error: AuthorityError) -> Self {
        match error {
            AuthorityError::Refused(refusal) => refusal.into(),
            AuthorityError::State(error) => error.into(),
            AuthorityError::File(error) => error.into(),
        }
    }
}
