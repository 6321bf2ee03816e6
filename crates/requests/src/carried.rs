//! Decisions that reach the asker's machine from wherever they were signed.

use vetogate_authority::{Charter, Grants};
use vetogate_sign::{Proof, Shown, Verified};
use vetogate_sys::Places;

use crate::projects::Authority;
use crate::{Result, consequence};

/// Verifies a decision on the asker's own copy of `shown`, and puts it in force unless that has
/// happened.
pub fn take_in(
    places: &Places,
    charter: &Charter,
    shown: &Shown,
    proof: &Proof,
) -> Result<Verified> {
    let verified = Grants::new(places).admit(charter, proof, shown)?;
    let authority = Authority {
        trust: charter.trust(),
        title: charter.title(),
        charter: Some(charter.clone()),
    };
    consequence::apply(places, &authority, shown, &verified, proof)?;
    Ok(verified)
}
