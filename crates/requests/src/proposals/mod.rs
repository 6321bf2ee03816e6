//! Checking a proposal against the project, and applying it once it is signed.

mod apply;
mod target;

use std::path::{Path, PathBuf};

use vetogate_authority::decisions::RecordOrigin;
use vetogate_authority::proposal::{Mismatch, Proposal, says_the_same};
use vetogate_authority::{ProjectPolicy, StateError};
use vetogate_sign::RequestBody;
use vetogate_sys::{FileError, System};

pub use apply::apply;
use target::Target;
pub use target::name_in_project;

/// Why a proposal is not filed, or not applied.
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
    fn for_target(self, target: &str) -> ProposalError {
        ProposalError::Refused { target: target.to_owned(), why: self }
    }
}

/// A proposal, tried on its target as that is now.
struct Trial {
    target: Target,
    after: Option<String>,
    shown: RequestBody,
}

impl Trial {
    fn of(
        system: &System,
        project: &ProjectPolicy,
        root: &Path,
        proposal: &Proposal,
    ) -> Result<Self, ProposalError> {
        let refused = |why: Unfit| why.for_target(&proposal.target);
        let target = Target::open(system, root, &proposal.target)?;
        let before = target.text.as_deref();
        let after = proposal.edit.apply(before).map_err(|why| refused(why.into()))?;
        if after.as_deref() == before {
            return Err(refused(Unfit::Idle));
        }
        let mut shown = proposal.shown(&project.name, before, after.as_deref());
        shown.quorum = target.quorum;
        shown.person = shown.quorum.independent.then(|| project.person(system)).flatten();
        Ok(Self { target, after, shown })
    }

    /// Works the request out afresh: the file may have changed, and whoever filed it may have lied.
    fn of_request(
        system: &System,
        project: &ProjectPolicy,
        root: &Path,
        shown: &RequestBody,
    ) -> Result<Self, ProposalError> {
        let proposal = Proposal::of(shown).ok_or(ProposalError::NoProposal)?;
        let trial = Self::of(system, project, root, &proposal)?;
        let takes_enough = shown.quorum.and(trial.shown.quorum) == shown.quorum
            && (shown.person.is_none() || shown.person == trial.shown.person);
        if takes_enough && says_the_same(shown, &trial.shown) {
            return Ok(trial);
        }
        Err(Unfit::NotAsShown.for_target(&proposal.target))
    }
}

/// The request for a proposal that fits its target in the working copy at `root`.
pub fn request(
    system: &System,
    project: &ProjectPolicy,
    root: &Path,
    proposal: &Proposal,
) -> Result<RequestBody, ProposalError> {
    Ok(Trial::of(system, project, root, proposal)?.shown)
}

/// Fails unless approving the request now would do what it shows.
pub fn check(
    system: &System,
    project: &ProjectPolicy,
    shown: &RequestBody,
) -> Result<(), ProposalError> {
    Trial::of_request(system, project, &origin(system, project, shown)?, shown).map(drop)
}

fn origin(
    system: &System,
    project: &ProjectPolicy,
    shown: &RequestBody,
) -> Result<PathBuf, ProposalError> {
    RecordOrigin::root(system, project, shown)?.ok_or(ProposalError::NoProposal)
}
