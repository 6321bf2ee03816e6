//! Wording and fields that must be there, and wording that must not.

use vetogate_policy::claims::{self, Ledger, Phrases, words};
use vetogate_policy::sections::review::DraftKind;

use super::draft::ParsedDraft;
use super::report::Problem;
use crate::private::Passages;

pub(super) fn blocked(source: &str, ledger: &Ledger) -> Vec<Problem> {
    let problems = ledger.find_blocked(source).into_iter().map(|found| {
        let (name, reason) = (&found.entry.name, &found.entry.reason);
        let problem = format!("The ledger entry \"{name}\" blocks this: {reason}");
        Problem::new(found.span.start, problem, "Take the claim out. Do not reword it.")
    });
    problems.collect()
}

/// Markup can break a passage up in the source, and a comment can hide one from the reader.
pub(super) fn copied(draft: &ParsedDraft, private: &Passages) -> Vec<Problem> {
    let problem_of = |at, original| {
        let problem = format!("This passage is copied from the private file {original}.");
        Problem::new(at, problem, "Take it out.")
    };
    let seen = draft.blocks.iter().flat_map(|block| {
        private
            .find(&block.text)
            .into_iter()
            .map(|it| problem_of(block.place(it.span.start), it.source))
    });
    let mut problems: Vec<_> = seen.collect();
    if problems.is_empty() {
        problems.extend(
            private.find(&draft.source).iter().map(|it| problem_of(it.span.start, it.source)),
        );
    }
    problems
}

pub(super) fn required(draft: &ParsedDraft, kind: &DraftKind) -> Vec<Problem> {
    let found = find(draft, kind.required.iter());
    let missing =
        (0..).zip(&kind.required).filter(|(index, _)| found.iter().all(|it| it.0 != *index));
    let problem_of = |(_, phrase)| {
        let end = draft.source.trim_end().len();
        Problem::new(
            end,
            format!("\"{phrase}\" must appear, and does not."),
            format!("Add \"{phrase}\"."),
        )
    };
    missing.map(problem_of).collect()
}

pub(super) fn banned(draft: &ParsedDraft, kind: &DraftKind) -> Vec<Problem> {
    let found = find(draft, kind.banned.iter().map(|(phrase, _)| phrase));
    let problems = found.into_iter().filter_map(|(index, at)| {
        let (phrase, better) = kind.banned.get(index)?;
        let remedy = match better {
            Some(better) => format!("Write \"{better}\" instead."),
            None => "Take it out, and say plainly what you mean.".to_owned(),
        };
        Some(Problem::new(at, format!("\"{phrase}\" is banned."), remedy))
    });
    problems.collect()
}

/// Each phrase that a reader would see: its place in the list, and in the source.
fn find<'a>(draft: &ParsedDraft, phrases: impl Iterator<Item = &'a String>) -> Vec<(usize, usize)> {
    // A policy file is too small to hold more phrases than can be searched.
    let phrases = Phrases::new(phrases).unwrap_or_default();
    let found = draft.blocks.iter().flat_map(|block| {
        phrases.find(&block.text).into_iter().map(|(index, span)| (index, block.place(span.start)))
    });
    found.collect()
}

/// `form` says how the format gives a field, with `{}` for its name.
pub(super) fn fields(draft: &ParsedDraft, kind: &DraftKind, form: &str) -> Vec<Problem> {
    let missing = kind.fields.iter().filter(|name| !draft.fields.contains(&words(name)));
    let problem_of = |name: &String| {
        let form = if name == "title" && form.contains("<meta") {
            "Add <title>…</title>."
        } else {
            form
        };
        Problem::new(
            0,
            format!("The field \"{name}\" is missing or empty."),
            form.replace("{}", name),
        )
    };
    missing.map(problem_of).collect()
}

pub(super) fn placeholders(draft: &ParsedDraft, kinds: &[&DraftKind]) -> Vec<Problem> {
    let is_merge_tag = |text: &str| {
        let name = text.strip_prefix("{{").and_then(|it| it.split(['|', '}']).next());
        let mut tags = kinds.iter().flat_map(|kind| &kind.merge_tags);
        name.is_some_and(|name| tags.any(|tag| words(tag) == words(name)))
    };
    let problems = draft.blocks.iter().flat_map(|block| {
        claims::placeholders(&block.text).into_iter().filter_map(move |span| {
            let text = block.text.get(span.clone()).filter(|text| !is_merge_tag(text))?;
            let problem = format!("\"{text}\" is a placeholder.");
            Some(Problem::new(block.place(span.start), problem, "Fill it in, or take it out."))
        })
    });
    problems.collect()
}
