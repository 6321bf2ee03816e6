//! Getting a change of policy signed: here and now, or through the queue.

use anyhow::{Result, ensure};
use vetogate_authority::{Acceptance, SigningStep, accept_signed, person};
use vetogate_policy::PolicyChanges;
use vetogate_requests::Requests;
use vetogate_setup::signers;
use vetogate_sign::{Content, Quorum, RequestBody};
use vetogate_sys::System;
use vetogate_text::escape;

use super::review;
use crate::key::{self, KeyFlag};
use crate::terminal::Exit;

/// Signs the next step with a key on this machine. Without one, or without `key`, it is filed.
pub fn obtain(system: &System, acceptance: &Acceptance, key: Option<&KeyFlag>) -> Result<Exit> {
    ensure!(acceptance.has_signers(), "no signer is enrolled: run `vetogate signer add`");
    let SigningStep { shown, trust } = acceptance.next_step(&person())?;
    ensure!(
        !trust.signers.is_empty(),
        "no enrolled signer may sign this version: see `vetogate signer recover --help`"
    );
    show_if_different(&shown, &acceptance.changes)?;
    let found = key.map(|key| key.find(system, &trust.signers)).transpose()?.flatten();
    let Some((path, name)) = found.filter(|_| shown.quorum == Quorum::ONE) else {
        let number = Requests::new(system).file_here(&shown)?;
        outln!(
            "Request {number} waits for {} ({}): `vetogate approve {number}`, or in an inbox.",
            shown.quorum,
            escape(&vetogate_setup::keys::names(&trust.signers))
        )?;
        return Ok(Exit::Waiting);
    };
    let proof = signers::approve_policy(system, &key::open(&path, name)?, &shown)?;
    accept_signed(system, acceptance.scope(), &shown, &proof)?;
    remind_to_commit(system, acceptance)?;
    Ok(Exit::Done)
}

/// The version to sign can differ from what was listed: it covers one scope's files, and after a
/// fork also what the other branch of the chain loses.
fn show_if_different(shown: &RequestBody, seen: &PolicyChanges) -> Result<()> {
    let Content::Policy { loosens, tightens, .. } = shown.content.clone() else { return Ok(()) };
    let signed = PolicyChanges { loosens, tightens };
    if signed != *seen {
        outln!("This signature is for:")?;
        review::show_list(&signed)?;
    }
    Ok(())
}

/// `before` is the acceptance that has just been stored.
pub fn remind_to_commit(system: &System, before: &Acceptance) -> Result<()> {
    if let Some(beside) = signers::path_to_commit(system, before)? {
        outln!("Commit vetogate.toml and {}, so that other clones follow.", beside.display())?;
    }
    Ok(())
}
