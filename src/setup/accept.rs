//! Putting a policy in force at the end of `init`.

use anyhow::Result;
use vetogate_gate::{Acceptance, person};
use vetogate_records::text::escape;

use super::interview::Flags;
use crate::signers::review::show_changes;
use crate::terminal::{BOLD, paint};

/// Shows a policy that the person did not just write, and accepts it if they agree. Returns
/// whether it is now in force.
pub fn review(acceptance: &Acceptance, flags: &Flags) -> Result<bool> {
    if acceptance.is_settled() {
        return Ok(true);
    }
    let sources = &acceptance.sources;
    if sources.project.is_some() || sources.user.is_some() {
        outln!()?;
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
    }
    // Only the first acceptance is on trust. Later ones belong to `policy accept`.
    let agreed =
        !acceptance.loosens() || (acceptance.first && flags.confirm("Accept this policy?")?);
    if agreed {
        acceptance.accept(&person())?;
    }
    Ok(agreed)
}
