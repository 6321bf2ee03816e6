//! What an approval does beyond its grant, by kind of request. Each arm may run more than once.

use vetogate_authority::decisions::{Origin, Record};
use vetogate_authority::{MACHINE, Pause};
use vetogate_gate::{Scope, accept_signed, check_policy_request, clone_that_asks, proposals};
use vetogate_sign::{Content, Kind, Proof, Shown, Verified};
use vetogate_sys::Places;

use crate::Result;
use crate::projects::Authority;

/// Refuses, before anyone signs, a request whose approval would not do what it says.
pub fn check(places: &Places, authority: &Authority, shown: &Shown) -> Result<()> {
    if let (Content::Policy { .. }, Some(_)) = (&shown.content, &authority.charter) {
        check_policy_request(places, Scope::of(&clone_that_asks(places, shown)?), shown)?;
    }
    if let Some(charter) = &authority.charter
        && Record::KINDS.contains(&shown.content.kind())
    {
        Origin::root(places, charter, shown)?;
    }
    if let (Kind::Proposal, Some(charter)) = (shown.content.kind(), &authority.charter) {
        proposals::check(places, charter, shown)?;
    }
    Ok(())
}

pub fn apply(
    places: &Places,
    authority: &Authority,
    shown: &Shown,
    verified: &Verified,
    proof: &Proof,
) -> Result<()> {
    match &shown.content {
        Content::Resume { pause }
            if authority.trust.project == MACHINE && verified.resumes(*pause) =>
        {
            Pause::end(places, *pause, &verified.names())?;
        }
        Content::Policy { .. }
            if verified.decision().outcome.is_approval() && authority.charter.is_some() =>
        {
            accept_signed(places, Scope::of(&clone_that_asks(places, shown)?), shown, proof)?;
        }
        Content::Document { kind: Kind::Proposal, .. }
            if verified.decision().outcome.is_approval()
                && let Some(charter) = &authority.charter =>
        {
            proposals::apply(places, charter, shown, verified)?;
        }
        _ => {}
    }
    if let Some(charter) = &authority.charter {
        Origin::record(places, charter, shown, proof, verified)?;
    }
    Ok(())
}
