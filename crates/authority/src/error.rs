//! Why a decision could not be taken in or acted on.

use vetogate_sign::Refusal;
use vetogate_sys::FileError;

use crate::StateError;

#[derive(Debug, thiserror::Error)]
pub enum AuthorityError {
    /// The signature does not count.
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
}
