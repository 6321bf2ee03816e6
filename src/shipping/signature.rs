//! Taking the final signature for a release: one that was given earlier, or one given now at the
//! prompt or in an inbox.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use vetogate_authority::items::{ApprovedRelease, ReleaseRequest};
use vetogate_authority::{ItemDecisions, ItemStatus, Permit};
use vetogate_requests::Filing;
use vetogate_ship::release::{Frozen, Item, Shipping, is_rebuild, told};
use vetogate_sign::{Kind, RequestBody, RequestState};
use vetogate_text::escape;

use super::Options;
use crate::deciding::sign_here;
use crate::terminal::{GOOD, WARN, paint};

pub enum Signature {
    Given(Permit<ApprovedRelease>),
    Awaited(u64),
}

pub fn obtain(
    filing: &Filing,
    item: &mut Item,
    frozen: &mut Frozen,
    shown: &RequestBody,
    options: &Options,
) -> Result<Signature> {
    let shipping = Shipping(filing);
    match latest_alike(&shipping.decisions(item)?, shown) {
        Some(status) if status.state == RequestState::Approved => {
            outln!(
                "{} {}",
                paint(GOOD, "Signed."),
                escape(&format!("{} {}", item.name, told(status)))
            )?;
        }
        // Joining a request that waits leaves no second one behind in the inbox.
        Some(ItemStatus { state: RequestState::Waiting, submission: Some(waiting), .. }) => {
            ask(filing, item, frozen, &waiting.shown, options)?;
        }
        _ => ask(filing, item, frozen, shown, options)?,
    }

    let decisions = shipping.decisions(item)?;
    let status = latest_alike(&decisions, shown)
        .context("the request ran out or was taken back, so nothing was shipped")?;
    match status.state {
        RequestState::Waiting => return Ok(Signature::Awaited(status.number)),
        RequestState::Approved => {}
        _ => bail!("{} {}\nNothing was shipped.", item.name, told(status)),
    }
    let permit = shipping
        .permit(item, status, "ships it")?
        .context("this approval has just been used elsewhere")?;
    // An approval from the final gate would let a script publish the same bytes a second time.
    let is_twin = |status: &&ItemStatus| {
        let request = status.submission.as_ref().map(|it| it.release_request());
        request
            .is_some_and(|it| it.covers() == Some(&permit.fingerprint) && it.publishing().is_none())
    };
    for twin in decisions.all().filter(is_twin) {
        drop(shipping.permit(item, twin, "ships it")?);
    }
    Ok(Signature::Given(permit))
}

/// The copy that was approved since the last run, if `fresh` is a new build of the same site.
/// Many generators stamp the time into their output, so no second build would fit a signature.
pub fn approved_build(
    filing: &Filing,
    item: &Item,
    fresh: &Frozen,
    publishing: &str,
) -> Result<Option<Frozen>> {
    let decisions = Shipping(filing).decisions(item)?;
    let status = decisions.latest(|it| it.publishing() == Some(publishing));
    let signed = status
        .filter(|it| it.state == RequestState::Approved)
        .and_then(|it| it.submission.as_ref());
    let copy = signed.and_then(|it| item.copy(it.release_request().fingerprint()?));
    let copy = copy.filter(|copy| copy.manifest != fresh.manifest && is_rebuild(copy, fresh));
    if copy.is_some() {
        outln!("This build differs only in its time stamps, so the approved one goes out.")?;
    }
    Ok(copy)
}

/// The latest word on the same bytes, published in the same way.
fn latest_alike<'a>(decisions: &'a ItemDecisions, shown: &RequestBody) -> Option<&'a ItemStatus> {
    let wanted = ReleaseRequest(shown);
    decisions.latest(|it| {
        it.kind() == Kind::Release
            && it.covers() == wanted.covers()
            && it.publishing() == wanted.publishing()
    })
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
        item.submit(frozen, shown, filing.system.now(), || {
            Ok(filing.requests.file_here(shown)?)
        })?;
        outln!()?;
        sign_here(filing, shown, &options.key, None).context("nothing was shipped")?;
        return Ok(());
    }

    let number = Shipping(filing).submit(item, frozen, shown)?;
    let usual = (is_attended || options.inbox).then(|| filing.project.policy.approvals().wait);
    let given = options.wait.map(|wait| Duration::try_from(wait).unwrap_or_default());
    let timeout = given.or(usual).unwrap_or_default();
    if !timeout.is_zero() {
        let notice =
            format!("Request {number} is in your inbox. Approve it there, and this goes on.");
        outln!("{}", paint(WARN, notice))?;
        filing.wait(number, shown, timeout)?;
    }
    Ok(())
}
