//! Showing a person what they are about to accept.

use anyhow::Result;
use vetogate_authority::{Acceptance, PolicyChain, trust};
use vetogate_policy::{Policy, PolicyChanges, PolicyScope};
use vetogate_requests::layout::Block;
use vetogate_text::escape;

use crate::terminal::{BAD, BOLD, DIM, WARN, paint};
use crate::view;

/// Prints what accepting would loosen and tighten.
pub fn show_changes(acceptance: &Acceptance) -> Result<()> {
    let subject = match &acceptance.root {
        Some(root) => format!("The policy of {}", root.display()),
        None => "The user's policy".to_owned(),
    };
    let base = if acceptance.has_copy() { "the accepted copy" } else { "the defaults" };
    outln!("{}, against {base}:", paint(BOLD, escape(&subject)))?;
    if let Some(from) = &acceptance.moved_from {
        outln!("  It has moved from {}.", escape(&from.to_string_lossy()))?;
    }
    show_list(&acceptance.changes)?;
    if let Some(chain) = &acceptance.adopted {
        outln!(
            "This machine would begin to trust these signers. Check their fingerprints with them:"
        )?;
        show_fingerprints(&acceptance.current.policy)?;
        show_restarts(chain)?;
    }
    Ok(())
}

pub fn show_list(PolicyChanges { loosens, tightens }: &PolicyChanges) -> Result<()> {
    let lines =
        Vec::from_iter(Block::policy_changes(loosens, tightens).iter().flat_map(view::lines));
    if lines.is_empty() {
        outln!("  Nothing loosens or tightens.")?;
    }
    Ok(lines.iter().try_for_each(|line| outln!("  {}", line.painted()))?)
}

fn show_fingerprints(policy: &Policy) -> Result<()> {
    for signer in trust("", policy.signers_of(PolicyScope::Project)).signers {
        outln!("  {} {}", escape(&signer.name), paint(DIM, signer.key.fingerprint()))?;
    }
    Ok(())
}

pub fn show_restarts(chain: &PolicyChain) -> Result<()> {
    for link in chain.links().iter().filter(|link| link.version.restarts_trust) {
        let what = format!("Trust was restarted in {}", link.path().display());
        outln!("{}: no earlier signer signed that version.", paint(WARN, what))?;
    }
    Ok(())
}

/// Says what is wrong with the versions among the project's decisions, and the way out.
pub fn show_chain(acceptance: &Acceptance) -> Result<()> {
    let tips = acceptance.tips();
    if tips.len() > 1 {
        outln!("{} These versions were signed apart:", paint(WARN, "The policy has forked."))?;
        tips.iter().try_for_each(|tip| outln!("  {}", tip.path().display()))?;
        outln!(
            "Merge vetogate.toml, then have someone who is a signer in each of them run \
             `vetogate policy accept`.\nIf one should never have been made, delete its file.\n"
        )?;
    }
    if acceptance.adopted.is_some() || acceptance.base.chain.head().is_none() {
        return Ok(());
    }
    for link in acceptance.base.chain.strangers(&acceptance.found) {
        let name = paint(BAD, link.path().display());
        outln!("{name} is not signed by a signer that this machine trusts, so it does not count.")?;
        if link.version.restarts_trust || link.version.follows.is_empty() {
            outln!(
                "It starts trust afresh. If a teammate did that, ask them for their fingerprint \
                 and run `vetogate signer recover --trust FINGERPRINT`."
            )?;
        }
    }
    Ok(())
}
