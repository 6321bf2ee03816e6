//! Checking a proposal against the project, and applying it once it is signed.

mod apply;
mod error;
mod target;

use std::path::{Path, PathBuf};

use vetogate_authority::ProjectPolicy;
use vetogate_authority::decisions::RecordOrigin;
use vetogate_authority::proposal::{Proposal, says_the_same};
use vetogate_sign::RequestBody;
use vetogate_sys::System;

pub use apply::apply;
pub use error::{ProposalError, Unfit};
use target::ProposalTarget;
pub use target::name_in_project;

/// A proposal, tried on its target as that is now.
struct Trial {
    target: ProposalTarget,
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
        let target = ProposalTarget::open(system, root, &proposal.target)?;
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

    /// Rebuilds the request and compares it: the file may have changed, or the asker may have filed
    /// a diff that the edit does not make.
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
