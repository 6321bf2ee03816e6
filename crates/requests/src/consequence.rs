//! The side effects of an approval: applying an edit, accepting a policy, ending a pause, writing a
//! record. All are idempotent, since crash recovery repeats them.

use vetogate_authority::decisions::RecordOrigin;
use vetogate_authority::{
    AcceptTarget, Authority, MACHINE, Pause, ProjectPolicy, accept_signed, check_policy_request,
    clone_that_asks,
};
use vetogate_sign::{Kind, Proof, RequestBody, Verified};
use vetogate_sys::System;

use crate::{Result, proposals};

enum Consequence {
    None,
    AppliesEdit,
    AcceptsPolicy,
    EndsPause,
}

fn consequence_of(kind: Kind) -> Consequence {
    match kind {
        Kind::Proposal => Consequence::AppliesEdit,
        Kind::Policy => Consequence::AcceptsPolicy,
        Kind::Resume => Consequence::EndsPause,
        Kind::Call
        | Kind::Question
        | Kind::Plan
        | Kind::Override
        | Kind::Draft
        | Kind::Release
        | Kind::Code
        | Kind::Disclosure => Consequence::None,
    }
}

/// Refuses, before anyone signs, a request whose approval would not do what it says.
pub fn check(system: &System, project: &ProjectPolicy, shown: &RequestBody) -> Result<()> {
    let kind = shown.content.kind();
    if kind.rules().is_recorded {
        RecordOrigin::root(system, project, shown)?;
    }
    match consequence_of(kind) {
        Consequence::AppliesEdit => proposals::check(system, project, shown)?,
        Consequence::AcceptsPolicy => {
            check_policy_request(system, AcceptTarget::of(&clone_that_asks(system, shown)?), shown)?
        }
        Consequence::EndsPause | Consequence::None => {}
    }
    Ok(())
}

/// `project` is `None` for a decision that takes effect in no project on this machine.
pub fn apply(
    system: &System,
    project: Option<&ProjectPolicy>,
    authority: &Authority,
    shown: &RequestBody,
    verified: &Verified,
    proof: &Proof,
) -> Result<()> {
    match (consequence_of(shown.content.kind()), project) {
        _ if !verified.decision().outcome.is_approval() => {}
        (Consequence::EndsPause, _) if shown.project == MACHINE => {
            Pause::end(system, proof, shown)?
        }
        (Consequence::AcceptsPolicy, Some(_)) => {
            accept_signed(
                system,
                AcceptTarget::of(&clone_that_asks(system, shown)?),
                shown,
                proof,
            )?;
        }
        (Consequence::AppliesEdit, Some(project)) => {
            proposals::apply(system, project, authority, shown, verified)?
        }
        (Consequence::None | Consequence::EndsPause, _) | (_, None) => {}
    }
    project
        .map(|project| RecordOrigin::record(system, project, shown, proof, verified))
        .transpose()?;
    Ok(())
}
