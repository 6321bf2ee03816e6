//! What an approval does beyond its grant, by kind of request. Each arm may run more than once.

use vetogate_gate::{Scope, accept_signed, check_policy_request};
use vetogate_records::{Charter, MACHINE, Pause, Places};
use vetogate_sign::{Content, Proof, Shown, Verified};

use crate::Result;
use crate::projects::Authority;

/// Refuses, before anyone signs, a request whose approval would not do what it says.
pub fn check(places: &Places, authority: &Authority, shown: &Shown) -> Result<()> {
    if let (Content::Policy { .. }, Some(charter)) = (&shown.content, &authority.charter) {
        check_policy_request(places, scope_of(charter), shown)?;
    }
    Ok(())
}

fn scope_of(charter: &Charter) -> Scope<'_> {
    charter.root.as_deref().map_or(Scope::User, Scope::Project)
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
        Content::Policy { .. } if verified.decision().outcome.is_approval() => {
            if let Some(charter) = &authority.charter {
                accept_signed(places, scope_of(charter), shown, proof)?;
            }
        }
        _ => {}
    }
    Ok(())
}
