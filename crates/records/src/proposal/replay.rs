//! Whether signed proposals explain how a file changed.
//!
//! A signature on the finished file would also cover whatever had been slipped into it before. So
//! a proposal signs its edit, and the edits are made again here.

use vetogate_sign::Kind;

use super::request::{diff_in, in_lines};
use super::{Edit, Proposal};
use crate::decisions::{Decisions, Standard};

/// How many of one file's latest proposals are tried.
const MOST_REPLAYED: usize = 100;

struct Step<'a> {
    edit: Edit,
    diff: &'a str,
}

/// Whether signed proposals lead to exactly `after`, from `before` or from a text that a person
/// signed for as a whole. `None` is no file.
pub fn accounts_for(
    all: &Decisions,
    bar: &Standard,
    path: &str,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
) -> bool {
    let text = |bytes: Option<&[u8]>| bytes.map(|it| str::from_utf8(it).map(in_lines)).transpose();
    let (Ok(before), Ok(after)) = (text(before), text(after)) else { return false };
    let steps = steps(all, bar, path);
    let is_signed = |text: &str| {
        all.vouching(bar, path, Some(text.as_bytes())).any(|it| it.kind() == Kind::Override)
    };
    let leads_there = |first| lead(steps.iter().skip(first), before.clone(), after.as_deref());
    (0..steps.len()).rev().any(leads_there)
        || after.is_some_and(|after| lead_back(&steps, after, is_signed))
}

/// The file's proposals in the order of their signing.
fn steps<'a>(all: &'a Decisions, bar: &Standard, path: &str) -> Vec<Step<'a>> {
    let mut steps = Vec::new();
    for record in all.records() {
        let Some(proposal) = Proposal::of(&record.shown).filter(|it| it.target == path) else {
            continue;
        };
        if let Ok(standing) = all.standing(record, bar) {
            let order = (standing.verified.made(), standing.verified.decision().request);
            steps.push((order, Step { edit: proposal.edit, diff: diff_in(&record.shown) }));
        }
    }
    steps.sort_by_key(|(order, _)| *order);
    let older = steps.len().saturating_sub(MOST_REPLAYED);
    steps.into_iter().skip(older).map(|(_, step)| step).collect()
}

/// A step that does not fit was made on another branch, and is passed over.
fn lead<'a>(
    mut steps: impl Iterator<Item = &'a Step<'a>>,
    mut text: Option<String>,
    goal: Option<&str>,
) -> bool {
    steps.any(|step| {
        step.edit.apply(text.as_deref()).is_ok_and(|next| {
            text = next.as_deref().map(in_lines);
            text.as_deref() == goal
        })
    })
}

fn lead_back(steps: &[Step<'_>], mut text: String, is_signed: impl Fn(&str) -> bool) -> bool {
    steps.iter().rev().any(|step| {
        step.undone(&text).is_some_and(|earlier| {
            text = earlier;
            is_signed(&text) || text.strip_suffix('\n').is_some_and(&is_signed)
        })
    })
}

impl Step<'_> {
    /// The text that this step turns into `text`. The diff only suggests it, and the edit proves it.
    fn undone(&self, text: &str) -> Option<String> {
        let mut earlier = text.to_owned();
        for hunk in self.diff.split("\n@@").skip(1) {
            let side = |mark| {
                let lines = hunk.lines().skip(1).filter_map(|it| it.strip_prefix([' ', mark]));
                lines.flat_map(|line| [line, "\n"]).collect::<String>()
            };
            earlier = earlier.replacen(&side('+'), &side('-'), 1);
        }
        (in_lines(&self.edit.apply(Some(&earlier)).ok()??) == text).then_some(earlier)
    }
}
