//! The length of the whole, of its sections and of its sentences.

use vetogate_policy::claims::words;
use vetogate_policy::sections::review::Limits;
use vetogate_text::counted;

use super::draft::{ParsedDraft, Role, TextBlock, count_words};
use super::report::Problem;

pub(super) fn whole_words(draft: &ParsedDraft, limits: Limits) -> Vec<Problem> {
    let count = draft.body().map(|block| count_words(&block.text)).sum();
    Vec::from_iter(outside(limits, count, "The text", "word", 0))
}

/// A run of spaces counts once, and so does the break between two paragraphs.
pub(super) fn whole_characters(draft: &ParsedDraft, limits: Limits) -> Vec<Problem> {
    let words = draft.body().flat_map(|block| block.text.split_whitespace());
    let count = words.map(|word| word.chars().count() + 1).sum::<usize>().saturating_sub(1);
    Vec::from_iter(outside(limits, count, "The text", "character", 0))
}

pub(super) fn sentences(draft: &ParsedDraft, limits: Limits) -> Vec<Problem> {
    let body = draft.sentences().filter(|sentence| sentence.block.role == Role::Body);
    let problems = body.filter_map(|sentence| {
        let count = count_words(sentence.text);
        let problem_of = outside(limits, count, "This sentence", "word", sentence.at)?;
        let is_long = limits.max.is_some_and(|max| count > max);
        Some(if is_long {
            Problem { remedy: "Split it in two.".to_owned(), ..problem_of }
        } else {
            problem_of
        })
    });
    problems.collect()
}

/// The text between one heading and the next. A heading that only groups others has none.
pub(super) fn each_section(draft: &ParsedDraft, limits: Limits) -> Vec<Problem> {
    let blocks: Vec<_> = draft.body().collect();
    let sections = blocks.chunk_by(|_, next| next.role == Role::Body);
    let problems = sections.filter_map(|section| {
        let count = Some(body_words(section)).filter(|count| *count > 0)?;
        outside(limits, count, "This section", "word", section.first()?.place(0))
    });
    problems.collect()
}

/// Each named section, which runs to the next heading of its level or a higher one.
pub(super) fn named_sections(draft: &ParsedDraft, wanted: &[(String, Limits)]) -> Vec<Problem> {
    let blocks: Vec<_> = draft.body().collect();
    let problem_of = |(title, limits): &(String, Limits)| {
        let heading = blocks.iter().enumerate().find_map(|(index, block)| match block.role {
            Role::Heading(level) if words(&block.text) == words(title) => {
                Some((index, level, block))
            }
            _ => None,
        });
        let Some((index, level, heading)) = heading else {
            let remedy = format!("Add the heading \"{title}\", with its text.");
            return Some(Problem::new(0, format!("There is no section \"{title}\"."), remedy));
        };
        let rest = blocks.get(index + 1..)?;
        let mut parts = rest.split(|block| matches!(block.role, Role::Heading(it) if it <= level));
        let what = format!("The section \"{title}\"");
        outside(*limits, body_words(parts.next()?), &what, "word", heading.place(0))
    };
    wanted.iter().filter_map(problem_of).collect()
}

fn body_words(blocks: &[&TextBlock]) -> usize {
    blocks.iter().filter(|it| it.role == Role::Body).map(|it| count_words(&it.text)).sum()
}

fn outside(limits: Limits, count: usize, what: &str, unit: &str, at: usize) -> Option<Problem> {
    let units = |count| counted(count, unit);
    let (side, limit, verb) = match limits {
        Limits { max: Some(max), .. } if count > max => ("most", max, "Cut"),
        Limits { min: Some(min), .. } if count < min => ("least", min, "Add"),
        _ => return None,
    };
    let problem = format!("{what} has {}, and the {side} is {limit}.", units(count));
    Some(Problem::new(at, problem, format!("{verb} {}.", units(count.abs_diff(limit)))))
}
