//! Holds a project's own script to the safe file operations and the authority zones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use vetogate_effects::{
    Content, Effect, EffectKind, Inquiry, MemoryFacts, Program, Target, survey, word,
};

use crate::built_in::AUTHORITY;
use crate::context::{imagined, shell_call};
use crate::file_kinds::names;
use crate::layout::{Locator, Place};
use crate::sections::restore::{BULK, DELETE, OVERWRITE};
use crate::{Policy, judge};

const MARK: &str = "vetogate: allow";
const UNREADABLE: &str = "code.unreadable";
const ALLOWABLE: [&str; 5] = [DELETE.id, OVERWRITE.id, BULK.id, AUTHORITY.id, UNREADABLE];

#[derive(Debug, Default)]
pub struct Scanned {
    pub breaches: Vec<Breach>,
    pub allowances: Vec<Allowance>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Breach {
    /// Counted from 1.
    pub line: usize,
    pub rule: &'static str,
    pub what: String,
    pub remedy: String,
}

/// A comment that lifts one rule for its line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Allowance {
    pub line: usize,
    pub rule: String,
    pub reason: String,
    /// Whether the line would be a finding without it.
    pub needed: bool,
}

impl Policy {
    /// `file` is named from the project's root. What is no script has no findings.
    pub fn scan(&self, file: &Path, text: &str, programs: &[Program]) -> Scanned {
        let Some(surveyed) = survey(file, text, programs) else { return Scanned::default() };
        let ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_of = |offset| 1 + ends.partition_point(|&end| end < offset);
        let (mut allowances, mut breaches) = allowances_in(text);
        let mut found = BTreeMap::new();
        for (effect, rule, what) in self.objections(&surveyed.effects) {
            let span = &effect.origin.span;
            let last = line_of(span.end.saturating_sub(1));
            found.entry((line_of(span.start), rule)).or_insert((last, what));
        }
        let unread = surveyed.obstacle.map(|why| ((1, UNREADABLE), (usize::MAX, why)));
        for ((line, rule), (last, what)) in found.into_iter().chain(unread) {
            let first = allowances.partition_point(|it| it.line < line);
            let on_its_lines = allowances.iter_mut().skip(first).take_while(|it| it.line <= last);
            match on_its_lines.into_iter().find(|it| it.rule == rule) {
                Some(allowance) => allowance.needed = true,
                None => breaches.push(Breach { line, rule, what, remedy: remedy(rule) }),
            }
        }
        breaches.sort_by_key(|breach| breach.line);
        // Any agent may run a scan.
        if self.is_private(file, false) {
            breaches
                .iter_mut()
                .for_each(|it| it.what = "breaks the rule, in a private script".into());
            allowances.iter_mut().for_each(|it| it.reason = "(private)".into());
        }
        Scanned { breaches, allowances }
    }

    fn objections<'e>(&self, effects: &'e [Effect]) -> Vec<(&'e Effect, &'static str, String)> {
        let (facts, call) = (MemoryFacts::default(), shell_call(""));
        imagined(&facts, |context| {
            let facts = Inquiry::new(context.facts);
            let layout = Locator::new(context, &facts, &call.cwd);
            let name = |target: &Target| layout.display(&layout.locate(&target.path));
            let is_throwaway = |target: &Target| {
                let file = layout.locate(&target.path);
                let is_made_by_tools = |name| {
                    names::is_dependency_folder(name)
                        || names::is_output_folder(name)
                        || names::is_leftover(name)
                };
                file.place == Place::Scratch || file.lower_inside().split('/').any(is_made_by_tools)
            };
            let (mut made, mut objections) = (BTreeSet::new(), Vec::new());
            for effect in effects {
                let mut object = |rule, what| objections.push((effect, rule, what));
                match &effect.kind {
                    EffectKind::Write { target, content: Content::Whole(_), reach } => {
                        let is_new = !has_a_name(target) || made.insert(&target.path);
                        if reach.placed && !reach.saved && is_new && !is_throwaway(target) {
                            object(OVERWRITE.id, format!("replaces {} if it exists", name(target)));
                        }
                    }
                    EffectKind::Write { .. } => {}
                    EffectKind::Delete { target, reach } => {
                        let is_many = !reach.named || target.path.to_string_lossy().contains('*');
                        match reach.saved {
                            _ if made.contains(&target.path) || is_throwaway(target) => {}
                            true if !is_many => {}
                            true => object(BULK.id, format!("moves all of {}", name(target))),
                            false => {
                                let what = "which the script did not create";
                                object(DELETE.id, format!("removes {}, {what}", name(target)));
                            }
                        }
                    }
                    _ => continue,
                }
                let findings = judge(&call, std::slice::from_ref(effect), self, context).findings;
                let in_zone = findings.into_iter().filter(|finding| finding.rule == AUTHORITY.id);
                in_zone.for_each(|finding| object(AUTHORITY.id, finding.what));
            }
            objections
        })
    }
}

/// Two paths that are wholly unknown look alike, and need not be the same.
fn has_a_name(target: &Target) -> bool {
    target.path.file_name().is_some_and(|name| !name.to_string_lossy().chars().all(word::is_hole))
}

fn remedy(rule: &str) -> String {
    let step = match rule {
        _ if rule == DELETE.id => "Move it to an archive folder",
        _ if rule == OVERWRITE.id => {
            "Test first that the destination is free, or use `mv -n` or `cp -n`"
        }
        _ if rule == BULK.id => {
            "Have a dry run write down each source and destination, and work from that list"
        }
        _ if rule == AUTHORITY.id => "File a proposal with `vetogate propose`",
        _ => "Repair or split the script",
    };
    format!("{step}. Or give the reason in a comment on the line: {MARK} {rule}: REASON")
}

/// The comments that count, and a finding for each that does not.
fn allowances_in(text: &str) -> (Vec<Allowance>, Vec<Breach>) {
    let (mut allowances, mut breaches) = (Vec::new(), Vec::new());
    for (line, words) in (1..).zip(text.lines()) {
        let Some((before, rest)) = words.split_once(MARK) else { continue };
        if !["#", "//", "/*"].iter().any(|opener| before.trim_end().ends_with(opener)) {
            continue;
        }
        for comment in rest.split(MARK) {
            let (rule, reason) = comment.split_once(':').unwrap_or((comment, ""));
            let is_filler = |letter: char| letter.is_whitespace() || "#/*;".contains(letter);
            let [rule, reason] = [rule, reason].map(|it| it.trim_matches(is_filler).to_owned());
            let what = match ALLOWABLE.contains(&rule.as_str()) {
                true if reason.chars().any(char::is_alphanumeric) => {
                    allowances.push(Allowance { line, rule, reason, needed: false });
                    continue;
                }
                true => format!("allows {rule} and gives no reason"),
                false => format!("allows `{rule}`, which is none of {}", ALLOWABLE.join(", ")),
            };
            let remedy = format!("Write it as: {MARK} RULE: REASON");
            breaches.push(Breach { line, rule: "scan.exception", what, remedy });
        }
    }
    (allowances, breaches)
}
