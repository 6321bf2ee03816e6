//! What an approval does beyond its grant, by kind of request. Each arm may run more than once.

use vetogate_authority::decisions::{Origin, Record};
use vetogate_authority::{
    MACHINE, Pause, Scope, accept_signed, check_policy_request, clone_that_asks,
};
use vetogate_sign::{Content, Kind, Proof, RequestBody, Verified};
use vetogate_sys::System;

use crate::projects::Authority;
use crate::{Result, proposals};

/// Refuses, before anyone signs, a request whose approval would not do what it says.
pub fn check(system: &System, authority: &Authority, shown: &RequestBody) -> Result<()> {
    if let (Content::Policy { .. }, Some(_)) = (&shown.content, &authority.project) {
        check_policy_request(system, Scope::of(&clone_that_asks(system, shown)?), shown)?;
    }
    if let Some(project) = &authority.project
        && Record::KINDS.contains(&shown.content.kind())
    {
        Origin::root(system, project, shown)?;
    }
    if let (Kind::Proposal, Some(project)) = (shown.content.kind(), &authority.project) {
        proposals::check(system, project, shown)?;
    }
    Ok(())
}

pub fn apply(
    system: &System,
    authority: &Authority,
    shown: &RequestBody,
    verified: &Verified,
    proof: &Proof,
) -> Result<()> {
    match &shown.content {
        Content::Resume { pause }
            if authority.trust.project == MACHINE && verified.resumes(*pause) =>
        {
            Pause::end(system, *pause, &verified.names())?;
        }
        Content::Policy { .. }
            if verified.decision().outcome.is_approval() && authority.project.is_some() =>
        {
            accept_signed(system, Scope::of(&clone_that_asks(system, shown)?), shown, proof)?;
        }
        Content::Document { kind: Kind::Proposal, .. }
            if verified.decision().outcome.is_approval()
                && let Some(project) = &authority.project =>
        {
            proposals::apply(system, project, shown, verified)?;
        }
        _ => {}
    }
    if let Some(project) = &authority.project {
        Origin::record(system, project, shown, proof, verified)?;
    }
    Ok(())
}
