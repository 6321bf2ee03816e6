//! Why a proposal is not filed, or not applied.

use vetogate_authority::StateError;
use vetogate_authority::proposal::Mismatch;
use vetogate_sys::FileError;

#[derive(Debug, thiserror::Error)]
pub enum ProposalError {
    #[error("nothing was written to {target}: {why}")]
    Refused { target: String, why: Unfit },
    #[error("the request holds no proposal for a project")]
    NoProposal,
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
}

#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
    #[error("it is outside the project, and so outside the authority zone")]
    Outside,
    #[error("it is a link that leads elsewhere, and may leave the authority zone")]
    Link,
    #[error("it is not in the authority zone, which `[zones] authority` in vetogate.toml names")]
    NotAuthority,
    #[error("no proposal can change it, since that {0}")]
    Protected(String),
    #[error("it is private, and a proposal would copy its text into a decision record")]
    Private,
    #[error("the proposal changes nothing in it")]
    Idle,
    #[error("the lines that would change are not as they were shown. File the proposal again")]
    NotAsShown,
    #[error("the approval has lapsed. File the proposal again")]
    Lapsed,
}

impl Unfit {
    pub(super) fn for_target(self, target: &str) -> ProposalError {
        ProposalError::Refused { target: target.to_owned(), why: self }
    }
}
