//! Why nothing was proposed.

use std::path::PathBuf;

use vetogate_authority::proposal::Incomplete;
use vetogate_gate::queued::NotQueued;
use vetogate_sys::FileError;

use crate::proposals::ProposalError;

pub(super) type Result<T, E = ProposeError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ProposeError {
    #[error("{} is not a whole proposal", .0.display())]
    Incomplete(PathBuf, #[source] Incomplete),
    #[error("the request is filed without its page")]
    PageNotSaved(#[source] FileError),
    #[error(transparent)]
    Proposal(#[from] ProposalError),
    #[error(transparent)]
    NotQueued(#[from] NotQueued),
    #[error(transparent)]
    Requests(#[from] crate::Error),
    #[error(transparent)]
    File(#[from] FileError),
}
