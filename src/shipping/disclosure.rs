//! The texts that a person has let out of the private tier.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use vetogate_authority::{Authority, project_at};
use vetogate_policy::Policy;
use vetogate_queue::Request;
use vetogate_requests::Filing;
use vetogate_ship::private::Passages;
use vetogate_sign::{Content, Proof, RequestBody};
use vetogate_sys::System;

/// Keeps the approval, and writes the approved text to a new file `to`.
pub fn release(
    filing: &Filing,
    shown: &RequestBody,
    proof: &Proof,
    to: Option<&Path>,
) -> Result<()> {
    let permit = filing.authority()?.permit_disclosure(shown, proof)?;
    let permit = permit.context("the approval has expired or was taken back: run this again")?;
    let Some(to) = to else { return Ok(()) };
    let write = || {
        to.parent().map(fs::create_dir_all).transpose()?;
        let written = File::create_new(to)?.write_all(permit.text.as_bytes());
        written.inspect_err(|_| drop(fs::remove_file(to)))
    };
    write().with_context(|| format!("cannot write {}", to.display()))
}

/// The private text of the project at `root`, less what has been released.
pub fn passages(root: &Path, policy: &Policy) -> Result<Passages> {
    if !policy.has_private_tier() {
        return Ok(Passages::default());
    }
    let system = System::from_env()?;
    let mut released = Vec::new();
    if let Some(project) = project_at(&system, root)? {
        let permits = Authority::disclosures(&system, &project)?;
        released.extend(permits.iter().map(|it| it.text.clone()));
    }
    Ok(Passages::load(policy, root, &system.home, released)?)
}

/// The request as a command that agents may run shows it.
pub fn withheld(request: &Request) -> Request {
    let mut request = request.clone();
    if let Content::Document { kind, sections } = &mut request.shown.content
        && kind.rules().is_private
    {
        let note = "Private. A person reads it in their inbox, or with `vetogate approve`.";
        sections.iter_mut().for_each(|section| note.clone_into(&mut section.text));
    }
    request
}
