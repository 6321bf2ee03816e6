//! Finds the text that certainly flows into a write whose content the analysis could not work out.
//!
//! The resulting deny cannot be lifted, so tracing stops at any program that may drop text, unless
//! it is a [`Filter`].

use std::path::Path;

use vetogate_effects::{Content, Effect, EffectKind, Run};
use vetogate_text::listed;

use super::filter::Filter;

/// Programs that pass on every word of their input.
const KEEPERS: &str = "cat tac tee dd sort uniq fold fmt nl expand iconv envsubst pandoc";
const INTERPRETERS: &str = "python node bun deno ruby php awk gawk";

pub(super) enum Inflow<'a> {
    Text(String),
    /// A file, and the filters that it passes through, last first.
    File(&'a Path, Vec<Filter>),
}

/// `effects` ends with the write, and `call` is the command line that their spans refer to, in
/// which the next command starts at `next`.
pub(super) fn inflows<'a>(effects: &'a [Effect], call: &str, next: usize) -> Vec<Inflow<'a>> {
    let Some((write, earlier)) = effects.split_last() else { return Vec::new() };
    let (mut found, mut reads, mut span) = (Vec::new(), Vec::new(), write.origin.span.clone());
    let mut filters = Vec::new();
    for effect in earlier.iter().rev() {
        let (origin, is_own) = (&effect.origin, effect.origin.commands == write.origin.commands);
        let is_piped = call.get(origin.span.end..span.start).is_some_and(|gap| gap.trim() == "|");
        if !is_piped && !span.contains(&origin.span.start) {
            break;
        }
        span.start = span.start.min(origin.span.start);
        let run = match &effect.kind {
            EffectKind::Run(run) if run.direct || is_own => run,
            EffectKind::Read(file) => {
                reads.push(file.path.as_path());
                continue;
            }
            EffectKind::Write { .. } | EffectKind::Delete { .. } if is_own => continue,
            _ => break,
        };
        let program = run.words.first().map_or("", String::as_str);
        let program = program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let filter = Filter::of(&run.words);
        if filter.is_some() || !filters.is_empty() {
            if program == "sed" && filters.is_empty() {
                found.push(Inflow::Text(added_by(run)));
            }
            let is_plain_cat = program == "cat" && !run.words.iter().any(|it| it.starts_with('-'));
            if filter.is_none() && !is_plain_cat {
                break;
            }
            filters.extend(filter);
            match reads[..] {
                [] => continue,
                [file] => found.push(Inflow::File(file, filters)),
                _ => {}
            }
            break;
        }
        let text = match program {
            _ if listed(KEEPERS, program) || only_changes_case(run) => {
                found.extend(reads.drain(..).map(|file| Inflow::File(file, Vec::new())));
                continue;
            }
            "echo" | "printf" => {
                found.push(Inflow::Text(run.words.join(" ")));
                continue;
            }
            "sed" | "perl" => added_by(run),
            // If the code reads no input, the words in it are taken to be what it writes.
            _ if listed(INTERPRETERS, program)
                && run.direct
                && reads.is_empty()
                && is_new(write) =>
            {
                call.get(origin.span.start..next).unwrap_or_default().to_owned()
            }
            _ => break,
        };
        found.push(Inflow::Text(text));
        break;
    }
    found
}

fn is_new(write: &Effect) -> bool {
    matches!(&write.kind, EffectKind::Write { content, .. } if *content != Content::Edited)
}

fn only_changes_case(run: &Run) -> bool {
    matches!(&run.words[..], [tr, sets @ ..] if tr == "tr"
        && sets.iter().all(|set| listed("a-z A-Z [:lower:] [:upper:]", set)))
}

fn added_by(run: &Run) -> String {
    Vec::from_iter(run.words.iter().flat_map(|script| added_by_script(script))).join("\n\n")
}

/// The replacements of the `s/old/new/` commands in a script, and the lines that it inserts.
fn added_by_script(script: &str) -> impl Iterator<Item = &str> {
    script.split([';', '\n']).filter_map(|command| {
        let is_address = |it: char| it.is_ascii_digit() || " ,$".contains(it);
        let mut command = command.trim_start_matches(is_address);
        if let Some(address) = command.strip_prefix('/') {
            command = address.split_once('/')?.1.trim_start();
        }
        let mut letters = command.chars();
        match (letters.next()?, letters.next()?) {
            ('s', mark) if mark.is_ascii_punctuation() => letters.as_str().split(mark).nth(1),
            ('a' | 'i' | 'c', ' ' | '\\') => Some(letters.as_str()),
            _ => None,
        }
    })
}
