//! The text gate and the final gate. Submitting the same bytes again only reads their outcome.

use anyhow::{Context, Result, bail};
use serde_json::json;
use vetogate_ship::release::{self, Answer, Decisions, Frozen, Item, Manifest, Ruling};
use vetogate_ship::review::Review;
use vetogate_sign::{Kind, RequestBody};
use vetogate_text::escape_lines;

use super::Args;
use crate::filing::{Filing, section};
use crate::setup::usage;
use crate::shipping::{as_typed, told};
use crate::terminal::{Exit, print_json};

pub fn run(args: Args, gate: Kind) -> Result<Exit> {
    let Some(path) = &args.path else { return usage("name the file or folder to submit") };
    let filing = Filing::here()?;
    let (root, mut item) = (filing.root()?, filing.item_at(path)?);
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
    let decisions = filing.decisions([&item])?;
    if decisions.at_gate(&item, gate, &covered).is_none() {
        if let Some(text) = text.as_ref().filter(|_| gate == Kind::Release) {
            ensure_text_is_approved(&decisions, &item, text, &typed)?;
        }
        let review = review.insert(filing.review(&item, &frozen, &args.filing.actor)?);
        let text = text.as_ref().filter(|_| gate == Kind::Draft);
        let shown = request(&filing, &args.filing.actor, &decisions, &item, &frozen, text, review);
        filing.submit(&mut item, &mut frozen, &shown)?;
    }

    let mut decisions = filing.decisions([&item])?;
    let timeout = args.filing.wait();
    let waiting =
        decisions.at_gate(&item, gate, &covered).filter(|it| it.answer == Answer::Waiting);
    if let Some(number) = waiting.map(|it| it.submission.number).filter(|_| !timeout.is_zero()) {
        filing.wait_for(number, timeout)?;
        decisions = filing.decisions([&item])?;
    }
    let ruling = decisions.at_gate(&item, gate, &covered);
    let ruling = ruling.context("the request ran out or was taken back: submit it again")?;
    let printed = if args.filing.json {
        print_json(&json!({
            "version": 1,
            "item": item.name,
            "gate": if gate == Kind::Draft { "text" } else { "final" },
            "request": ruling.submission.number,
            "state": ruling.answer,
            "reason": ruling.reason(),
            "signers": Vec::from_iter(ruling.verified.iter().flat_map(|it| it.signers())),
            "review": review,
        }))
    } else {
        report(&item, gate, &ruling, review.as_ref(), &typed)
    };
    match ruling.answer {
        Answer::Approved => printed.map(|()| Exit::Done),
        Answer::Waiting => Ok(Exit::Waiting),
        Answer::SentBack | Answer::Killed => Ok(Exit::Refused),
    }
}

fn ensure_text_is_approved(
    decisions: &Decisions,
    item: &Item,
    text: &Manifest,
    typed: &str,
) -> Result<()> {
    let why = match decisions.at_gate(item, Kind::Draft, text) {
        Some(ruling) if ruling.answer == Answer::Approved => return Ok(()),
        Some(ruling) => told(&ruling),
        None => format!("is not approved as it is now. Run `vetogate submit {typed} --gate text`."),
    };
    bail!("the text gate comes first, and the text of {} {why}", item.name)
}

/// `text` is given at the text gate alone.
fn request(
    filing: &Filing,
    actor: &str,
    decisions: &Decisions,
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
    let last = decisions.rulings(item, |_| true).find(|it| it.answer != Answer::Waiting);
    if let Some(back) = last.filter(|it| it.answer == Answer::SentBack) {
        sections.extend(back.reason().map(|reason| section("Why it was sent back", reason)));
        let old = back.submission.release_request().fingerprint().and_then(|it| item.copy(it));
        sections.extend(old.iter().flat_map(|old| release::since_sent_back(old, frozen)));
    }
    sections.extend(release::contents(frozen));
    sections.extend(release::binding(name, &frozen.manifest, text));
    filing.document(kind, actor, &consequence, sections)
}

fn report(
    item: &Item,
    gate: Kind,
    ruling: &Ruling<'_>,
    review: Option<&Review>,
    typed: &str,
) -> Result<()> {
    if let Some(review) = review.filter(|review| !review.passes()) {
        outln!("{}", escape_lines(review.to_string().trim_end()))?;
    }
    let next = match (ruling.answer, gate) {
        (Answer::Waiting, _) => {
            "Run this command again to hear the answer; `--wait 10m` waits for it.".to_owned()
        }
        (Answer::Approved, Kind::Draft) => format!(
            "If it is finished, leave it: a person publishes it with `vetogate ship`. If there is \
             more to make, run `vetogate produce {typed} -- COMMAND`, then \
             `vetogate submit {typed} --gate final`. Changing the text reopens this gate."
        ),
        (Answer::Approved, _) => {
            "Leave it as it is. A person publishes it with `vetogate ship`.".to_owned()
        }
        (Answer::SentBack, _) => "Change it, and submit it again.".to_owned(),
        (Answer::Killed, _) => "Do no more work on it.".to_owned(),
    };
    let what = if gate == Kind::Draft { "The text of" } else { "The final version of" };
    Ok(outln!("{}", escape_lines(&format!("{what} {} {}\n{next}", item.name, told(ruling))))?)
}
