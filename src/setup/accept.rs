//! Putting a policy in force at the end of `init`.

use anyhow::Result;
use vetogate_authority::{AcceptTarget, Acceptance, person};
use vetogate_policy::PolicyScope;
use vetogate_sys::System;
use vetogate_text::escape;

use crate::key::KeyFlag;
use crate::setup::interview::InitFlags;
use crate::signers::enrolment::{NewKey, SignerList};
use crate::signers::review::{show_chain, show_changes};
use crate::terminal::{BOLD, paint};

/// Shows a policy that the person did not just write, and accepts it if they agree. Returns
/// whether the files are now in force.
pub fn review(system: &System, scope: AcceptTarget<'_>, flags: &InitFlags) -> Result<bool> {
    let mut acceptance = Acceptance::prepare(system, scope)?;
    // A fingerprint counts only while no signer is trusted. It never replaces those who are.
    let anchor =
        flags.trust.as_ref().filter(|_| scope != AcceptTarget::User && !acceptance.has_signers());
    if let Some(fingerprint) = anchor {
        acceptance = acceptance.anchored(fingerprint)?;
    }
    if acceptance.is_settled() {
        return Ok(true);
    }
    show(&acceptance)?;
    // A later policy that loosens needs `policy accept`, unless this run was to add exceptions.
    let is_offered = acceptance.first
        || (flags.makes_exceptions()
            && !acceptance.needs_signature()
            && acceptance.check_signers().is_ok());
    let agreed = !acceptance.loosens()
        || (anchor.is_some() && !acceptance.loosened_by(PolicyScope::User))
        || (is_offered && flags.confirm("Accept this policy?")?);
    if agreed {
        acceptance.accept(&person())?;
    } else if acceptance.has_signers() {
        // After an uninstall, this brings back the signers and what they last accepted.
        Acceptance::unchanged(system, scope)?.accept(&person())?;
    }
    Ok(agreed && Acceptance::prepare(system, scope)?.is_settled())
}

fn show(acceptance: &Acceptance) -> Result<()> {
    let sources = &acceptance.sources;
    if sources.project.is_none() && sources.user.is_none() && !acceptance.loosens() {
        return Ok(());
    }
    outln!()?;
    show_chain(acceptance)?;
    show_changes(acceptance)?;
    let listing = acceptance.current.policy.listing();
    for (title, items) in [
        ("Signers", listing.signers),
        ("Exceptions", listing.exceptions),
        ("Commands", listing.commands),
    ] {
        outln!("{}{}", paint(BOLD, title), if items.is_empty() { ": none" } else { ":" })?;
        items.iter().try_for_each(|item| outln!("  {}", escape(item)))?;
    }
    Ok(())
}

/// Makes and enrols a first key, if the person wants one. Returns whether there is a signer now.
pub fn offer_signer(
    system: &System,
    scope: AcceptTarget<'_>,
    flags: &InitFlags,
    is_content: bool,
) -> Result<bool> {
    if Acceptance::unchanged(system, scope)?.has_signers() {
        return Ok(true);
    }
    let Some(name) = flags.signer(is_content)? else { return Ok(false) };
    let owner = if scope == AcceptTarget::User { PolicyScope::User } else { PolicyScope::Project };
    let new = NewKey { name: Some(name), key: None };
    SignerList { system, scope, owner }.add(&new, &[], &KeyFlag::default()).map(|_| true)
}
