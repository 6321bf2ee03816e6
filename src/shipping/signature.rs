//! Taking the final signature for a release: one that was given earlier, or one given now at the
//! prompt or in an inbox.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use vetogate_requests::{Desk, block_on};
use vetogate_ship::release::{Answer, Decisions, Frozen, Item, ReleaseRequest, Ruling, is_rebuild};
use vetogate_sign::{Kind, RequestBody};

use super::{Options, told};
use crate::filing::Filing;
use crate::terminal::{GOOD, WARN, paint};

pub enum Signature {
    /// This request's approval has been spent on the release.
    Spent(u64),
    Awaited(u64),
}

pub fn obtain(
    filing: &Filing,
    item: &mut Item,
    frozen: &mut Frozen,
    shown: &RequestBody,
    options: &Options,
) -> Result<Signature> {
    let decisions = filing.decisions([&*item])?;
    let earlier = standing(&decisions, item, shown);
    if let Some(ruling) = earlier.as_ref().filter(|it| it.answer == Answer::Approved) {
        outln!("{} {}", paint(GOOD, "Signed."), escaped(item, ruling))?;
    } else {
        // Joining a request that waits leaves no second one behind in the inbox.
        let waiting = earlier.filter(|it| it.answer == Answer::Waiting);
        let shown = waiting.map_or_else(|| shown.clone(), |it| it.submission.shown.clone());
        ask(filing, item, frozen, &shown, options)?;
    }
    let decisions = filing.decisions([&*item])?;
    let Some(ruling) = standing(&decisions, item, shown) else {
        bail!("the request ran out or was taken back, so nothing was shipped");
    };
    match ruling.answer {
        Answer::Waiting => return Ok(Signature::Awaited(ruling.submission.number)),
        Answer::Approved => {}
        _ => bail!("{} {}\nNothing was shipped.", item.name, told(&ruling)),
    }
    ensure!(filing.spend(item, &ruling, "ships it")?, "this approval has just been used elsewhere");
    // An approval from the final gate would let a script publish the same bytes a second time.
    let bytes = ReleaseRequest(shown).covers();
    let is_twin = |it: ReleaseRequest<'_>| {
        it.kind() == Kind::Release && it.covers() == bytes && it.publishing().is_none()
    };
    for twin in decisions.rulings(item, is_twin) {
        filing.spend(item, &twin, "ships it")?;
    }
    Ok(Signature::Spent(ruling.submission.number))
}

/// The copy that was approved since the last run, if `fresh` is a new build of the same site.
/// Many generators stamp the time into their output, so no second build would fit a signature.
pub fn approved_build(
    filing: &Filing,
    item: &Item,
    fresh: &Frozen,
    publishing: &str,
) -> Result<Option<Frozen>> {
    let decisions = filing.decisions([item])?;
    let ruling = decisions.latest(item, |it| it.publishing() == Some(publishing));
    let signed = ruling.filter(|it| it.answer == Answer::Approved);
    let copy = signed.and_then(|it| item.copy(it.submission.release_request().fingerprint()?));
    let copy = copy.filter(|copy| copy.manifest != fresh.manifest && is_rebuild(copy, fresh));
    if copy.is_some() {
        outln!("This build differs only in its time stamps, so the approved one goes out.")?;
    }
    Ok(copy)
}

fn escaped(item: &Item, ruling: &Ruling<'_>) -> String {
    vetogate_text::escape(&format!("{} {}", item.name, told(ruling)))
}

/// The latest word on the same bytes, published in the same way.
fn standing<'a>(
    decisions: &'a Decisions,
    item: &'a Item,
    shown: &'a RequestBody,
) -> Option<Ruling<'a>> {
    let wanted = ReleaseRequest(shown);
    let is_same = move |it: ReleaseRequest<'_>| {
        it.kind() == Kind::Release
            && it.covers() == wanted.covers()
            && it.publishing() == wanted.publishing()
    };
    decisions.latest(item, is_same)
}

fn ask(
    filing: &Filing,
    item: &mut Item,
    frozen: &mut Frozen,
    shown: &RequestBody,
    options: &Options,
) -> Result<()> {
    let mut signers = filing.project.trust().signers;
    signers.retain(|signer| signer.may_sign(Kind::Release));
    let is_attended = io::stdin().is_terminal();
    let has_key = options.key.find(&filing.system, &signers)?.is_some();
    if has_key && !options.inbox && (is_attended || options.key.key.is_some()) {
        let desk = block_on(Desk::open(&filing.system))?;
        item.submit(frozen, shown, || anyhow::Ok(block_on(desk.file(shown))?.number))?;
        outln!()?;
        filing.sign(shown, &options.key, None).context("nothing was shipped")?;
        return Ok(());
    }
    let number = filing.submit(item, frozen, shown)?;
    let usual = (is_attended || options.inbox).then(|| filing.project.policy.approvals().wait);
    let given = options.wait.map(|wait| Duration::try_from(wait).unwrap_or_default());
    let timeout = given.or(usual).unwrap_or_default();
    if !timeout.is_zero() {
        let notice =
            format!("Request {number} is in your inbox. Approve it there, and this goes on.");
        outln!("{}", paint(WARN, notice))?;
        filing.wait_for(number, timeout)?;
    }
    Ok(())
}
