//! Decisions that reach the asker's machine from wherever they were signed.

use vetogate_authority::{Grants, ProjectPolicy};
use vetogate_sign::{Proof, RequestBody, Verified};
use vetogate_sys::System;

use crate::projects::Authority;
use crate::{Result, consequence};

/// Verifies a decision on the asker's own copy of `shown`, and puts it in force unless that has
/// happened.
pub fn take_in(
    system: &System,
    project: &ProjectPolicy,
    shown: &RequestBody,
    proof: &Proof,
) -> Result<Verified> {
    let verified = Grants::new(system).admit(project, proof, shown)?;
    let authority = Authority {
        trust: project.trust(),
        title: project.title(),
        project: Some(project.clone()),
    };
    consequence::apply(system, &authority, shown, &verified, proof)?;
    Ok(verified)
}
