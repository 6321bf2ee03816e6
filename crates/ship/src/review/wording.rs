//! Wording and fields that must be there, and wording that must not.

use vetogate_policy::claims::{self, Ledger, Phrases, words};
use vetogate_policy::sections::review::Kind;

use super::draft::Draft;
use super::report::Flaw;
use crate::private::Passages;

pub(super) fn blocked(source: &str, ledger: &Ledger) -> Vec<Flaw> {
    let flaws = ledger.find_blocked(source).into_iter().map(|found| {
        let (name, reason) = (&found.entry.name, &found.entry.reason);
        let problem = format!("The ledger entry \"{name}\" blocks this: {reason}");
        Flaw::new(found.span.start, problem, "Take the claim out. Do not reword it.")
    });
    flaws.collect()
}

/// Markup can break a passage up in the source, and a comment can hide one from the reader.
pub(super) fn copied(draft: &Draft, private: &Passages) -> Vec<Flaw> {
    let flaw = |at, original| {
        let problem = format!("This passage is copied from the private file {original}.");
        Flaw::new(at, problem, "Take it out.")
    };
    let seen = draft.blocks.iter().flat_map(|block| {
        private.find(&block.text).into_iter().map(|it| flaw(block.place(it.span.start), it.source))
    });
    let mut flaws: Vec<_> = seen.collect();
    if flaws.is_empty() {
        flaws.extend(private.find(&draft.source).iter().map(|it| flaw(it.span.start, it.source)));
    }
    flaws
}

pub(super) fn required(draft: &Draft, kind: &Kind) -> Vec<Flaw> {
    let found = find(draft, kind.required.iter());
    let missing =
        (0..).zip(&kind.required).filter(|(index, _)| found.iter().all(|it| it.0 != *index));
    let flaw = |(_, phrase)| {
        let end = draft.source.trim_end().len();
        Flaw::new(
            end,
            format!("\"{phrase}\" must appear, and does not."),
            format!("Add \"{phrase}\"."),
        )
    };
    missing.map(flaw).collect()
}

pub(super) fn banned(draft: &Draft, kind: &Kind) -> Vec<Flaw> {
    let found = find(draft, kind.banned.iter().map(|(phrase, _)| phrase));
    let flaws = found.into_iter().filter_map(|(index, at)| {
        let (phrase, better) = kind.banned.get(index)?;
        let remedy = match better {
            Some(better) => format!("Write \"{better}\" instead."),
            None => "Take it out, and say plainly what you mean.".to_owned(),
        };
        Some(Flaw::new(at, format!("\"{phrase}\" is banned."), remedy))
    });
    flaws.collect()
}

/// Each phrase that a reader would see: its place in the list, and in the source.
fn find<'a>(draft: &Draft, phrases: impl Iterator<Item = &'a String>) -> Vec<(usize, usize)> {
    // A policy file is too small to hold more phrases than can be searched.
    let phrases = Phrases::new(phrases).unwrap_or_default();
    let found = draft.blocks.iter().flat_map(|block| {
        phrases.find(&block.text).into_iter().map(|(index, span)| (index, block.place(span.start)))
    });
    found.collect()
}

/// `form` says how the format gives a field, with `{}` for its name.
pub(super) fn fields(draft: &Draft, kind: &Kind, form: &str) -> Vec<Flaw> {
    let missing = kind.fields.iter().filter(|name| !draft.fields.contains(&words(name)));
    let flaw = |name: &String| {
        let form = if name == "title" && form.contains("<meta") {
            "Add <title>…</title>."
        } else {
            form
        };
        Flaw::new(0, format!("The field \"{name}\" is missing or empty."), form.replace("{}", name))
    };
    missing.map(flaw).collect()
}

pub(super) fn placeholders(draft: &Draft, kinds: &[&Kind]) -> Vec<Flaw> {
    let is_merge_tag = |text: &str| {
        let name = text.strip_prefix("{{").and_then(|it| it.split(['|', '}']).next());
        let mut tags = kinds.iter().flat_map(|kind| &kind.merge_tags);
        name.is_some_and(|name| tags.any(|tag| words(tag) == words(name)))
    };
    let flaws = draft.blocks.iter().flat_map(|block| {
        claims::placeholders(&block.text).into_iter().filter_map(move |span| {
            let text = block.text.get(span.clone()).filter(|text| !is_merge_tag(text))?;
            let problem = format!("\"{text}\" is a placeholder.");
            Some(Flaw::new(block.place(span.start), problem, "Fill it in, or take it out."))
        })
    });
    flaws.collect()
}
