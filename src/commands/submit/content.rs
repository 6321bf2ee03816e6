//! The text gate and the final gate. Submitting the same bytes again only reads their outcome.

use anyhow::{Context, Result, bail};
use serde_json::json;
use vetogate_authority::{ItemDecisions, ItemStatus};
use vetogate_requests::{Filing, section};
use vetogate_ship::release::{self, Frozen, Item, Manifest, Shipping, told};
use vetogate_ship::review::Review;
use vetogate_sign::{Kind, RequestBody, RequestState};
use vetogate_text::escape_lines;

use super::Args;
use crate::filing;
use crate::setup::usage;
use crate::shipping::{self, as_typed};
use crate::terminal::{Exit, print_json};

pub fn run(args: Args, gate: Kind) -> Result<Exit> {
    let Some(path) = &args.path else { return usage("name the file or folder to submit") };
    let filing = filing::here()?;
    let (root, mut item) = (filing.root()?, Shipping(&filing).item_at(path)?);
    let typed = as_typed(root, &item.name);
    let mut frozen = item.freeze(root)?;
    let text = frozen.manifest.text(&item.produced);
    let covered = match gate {
        Kind::Draft => text.clone().with_context(|| {
            format!("{} holds no text: use `vetogate submit {typed} --gate final`", item.name)
        })?,
        _ => frozen.manifest.clone(),
    };

    let mut review = None;
    let decisions = Shipping(&filing).decisions(&item)?;
    if decisions.at_gate(gate, &covered.fingerprint()).is_none() {
        if let Some(text) = text.as_ref().filter(|_| gate == Kind::Release) {
            ensure_text_is_approved(&decisions, &item, text, &typed)?;
        }
        let review = review.insert(shipping::review(&filing, &item, &frozen, &args.filing.actor)?);
        let text = text.as_ref().filter(|_| gate == Kind::Draft);
        let shown = request(&filing, &args.filing.actor, &decisions, &item, &frozen, text, review);
        Shipping(&filing).submit(&mut item, &mut frozen, &shown)?;
    }

    let mut decisions = Shipping(&filing).decisions(&item)?;
    let timeout = args.filing.wait();
    let waiting = decisions
        .at_gate(gate, &covered.fingerprint())
        .filter(|it| it.state == RequestState::Waiting);
    if let Some(waiting) =
        waiting.and_then(|it| it.submission.clone()).filter(|_| !timeout.is_zero())
    {
        filing.wait(waiting.number, &waiting.shown, timeout)?;
        decisions = Shipping(&filing).decisions(&item)?;
    }
    let status = decisions.at_gate(gate, &covered.fingerprint());
    let status = status.context("the request ran out or was taken back: submit it again")?;
    let printed = if args.filing.json {
        print_json(&json!({
            "version": 1,
            "item": item.name,
            "gate": if gate == Kind::Draft { "text" } else { "final" },
            "request": status.number,
            "state": status.state,
            "reason": status.reason(),
            "signers": Vec::from_iter(status.decided.iter().flat_map(|it| &it.signers)),
            "review": review,
        }))
    } else {
        report(&item, gate, status, review.as_ref(), &typed)
    };
    let exit = filing::exit_for(status.state);
    if exit == Exit::Done { printed.map(|()| exit) } else { Ok(exit) }
}

fn ensure_text_is_approved(
    decisions: &ItemDecisions,
    item: &Item,
    text: &Manifest,
    typed: &str,
) -> Result<()> {
    let why = match decisions.at_gate(Kind::Draft, &text.fingerprint()) {
        Some(status) if status.state == RequestState::Approved => return Ok(()),
        Some(status) => told(status),
        None => format!("is not approved as it is now. Run `vetogate submit {typed} --gate text`."),
    };
    bail!("the text gate comes first, and the text of {} {why}", item.name)
}

/// `text` is given at the text gate alone.
fn request(
    filing: &Filing,
    actor: &str,
    decisions: &ItemDecisions,
    item: &Item,
    frozen: &Frozen,
    text: Option<&Manifest>,
    review: &Review,
) -> RequestBody {
    let name = &item.name;
    let (kind, consequence) = match text {
        Some(_) => (Kind::Draft, format!("approves the text of {name}, and publishes nothing")),
        None => (Kind::Release, format!("gives {name} its final approval, so it can be published")),
    };
    let mut sections = vec![section("Review", review.to_string())];
    // Once the person has approved a later version, what they sent back is settled.
    let last = decisions.all().find(|it| it.state != RequestState::Waiting);
    if let Some(back) = last.filter(|it| it.state == RequestState::SentBack) {
        sections.extend(back.reason().map(|reason| section("Why it was sent back", reason)));
        let old =
            back.submission.as_ref().and_then(|it| item.copy(it.release_request().fingerprint()?));
        sections.extend(old.iter().flat_map(|old| release::since_sent_back(old, frozen)));
    }
    sections.extend(release::contents(frozen));
    sections.extend(release::binding(name, &frozen.manifest, text));
    filing.document(kind, actor, &consequence, sections)
}

fn report(
    item: &Item,
    gate: Kind,
    status: &ItemStatus,
    review: Option<&Review>,
    typed: &str,
) -> Result<()> {
    if let Some(review) = review.filter(|review| !review.passes()) {
        outln!("{}", escape_lines(review.to_string().trim_end()))?;
    }
    let next = match (status.state, gate) {
        (RequestState::Waiting, _) => {
            "Run this command again to hear the answer; `--wait 10m` waits for it.".to_owned()
        }
        (RequestState::Approved, Kind::Draft) => format!(
            "If it is finished, leave it: a person publishes it with `vetogate ship`. If there is \
             more to make, run `vetogate produce {typed} -- COMMAND`, then \
             `vetogate submit {typed} --gate final`. Changing the text reopens this gate."
        ),
        (RequestState::Approved, _) => {
            "Leave it as it is. A person publishes it with `vetogate ship`.".to_owned()
        }
        (RequestState::SentBack | RequestState::Expired | RequestState::Revoked, _) => {
            "Change it, and submit it again.".to_owned()
        }
        (RequestState::Killed, _) => "Do no more work on it.".to_owned(),
    };
    let what = if gate == Kind::Draft { "The text of" } else { "The final version of" };
    Ok(outln!("{}", escape_lines(&format!("{what} {} {}\n{next}", item.name, told(status))))?)
}
