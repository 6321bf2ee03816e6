//! Whether signed proposals and hand edits explain how a file changed.
//!
//! A signature on the finished file would also cover whatever had been slipped into it before. So
//! a proposal signs its edit, and the edits are made again here. Each signature counts once: going
//! back to a text that was signed for earlier is a change of its own.

use vetogate_sign::Kind;
use vetogate_text::BOM;

use super::request::{diff_in, in_lines};
use super::{Edit, Proposal};
use crate::decisions::{PlanRequirements, Record, Records};

/// How many of one file's latest proposals are tried.
const MOST_REPLAYED: usize = 100;

/// What has been signed for one file. Wherever a content is taken, `None` is no file.
pub struct SignedEdits<'a> {
    all: &'a Records,
    requirements: &'a PlanRequirements,
    path: &'a str,
    /// The proposals in force, in the order of their signing.
    steps: Vec<Step<'a>>,
}

struct Step<'a> {
    record: &'a Record,
    edit: Edit,
}

/// How a text came about: the steps that it shows, newest first, each with the text before it.
type Trail<'a> = Vec<(&'a Record, String)>;

impl<'a> SignedEdits<'a> {
    pub fn of(all: &'a Records, requirements: &'a PlanRequirements, path: &'a str) -> Self {
        let step = |record: &'a Record| {
            let proposal = Proposal::of(&record.shown).filter(|it| it.target == path)?;
            all.validate(record, requirements)
                .is_ok()
                .then_some(Step { record, edit: proposal.edit })
        };
        let mut steps: Vec<_> = all.records().iter().filter_map(step).collect();
        steps.sort_by_key(|step| (step.record.made(), step.record.claim().request));
        steps.drain(..steps.len().saturating_sub(MOST_REPLAYED));
        Self { all, requirements, path, steps }
    }

    /// The hand edit that signs for `after` as a whole, unless `before` holds something newer.
    pub fn by_hand(&self, before: Option<&[u8]>, after: Option<&[u8]>) -> Option<&'a Record> {
        let is_current = |it: &&Record| before == after || !self.is_overtaken(it, before, &[]);
        self.signing(after).filter(is_current)
    }

    /// Whether proposals lead to exactly `after`, from `before` or from a hand edit.
    pub fn lead(&self, before: Option<&[u8]>, after: Option<&[u8]>) -> bool {
        let (Some(start), Some(goal)) = (text(before), text(after)) else { return false };
        let spent = self.trail(before);
        let unspent: Vec<_> = self.steps.iter().filter(|it| !holds(&spent, it.record)).collect();
        let leads_from = |first| reaches(unspent.iter().copied().skip(first), &start, &goal);
        let trail = self.trail(after);
        let starts_by_hand = |(index, (_, earlier)): (usize, &(_, String))| {
            let kept = trail.get(..=index).unwrap_or_default();
            self.signing_text(earlier).is_some_and(|it| !self.is_overtaken(it, before, kept))
        };
        (0..unspent.len()).rev().any(leads_from) || trail.iter().enumerate().any(starts_by_hand)
    }

    /// The proposals that an `earlier` content shows, and that could be made again on `content`.
    pub fn taken_back(
        &self,
        content: Option<&[u8]>,
        earlier: impl FnOnce() -> Vec<Vec<u8>>,
    ) -> Vec<&'a Record> {
        let Some(text) = text(content) else { return Vec::new() };
        let fitting = self.steps.iter().filter(|step| step.made_on(&text).is_some());
        let mut fitting: Vec<_> = fitting.map(|step| step.record).collect();
        if !fitting.is_empty() {
            let shown: Trail = earlier().iter().flat_map(|it| self.trail(Some(it))).collect();
            fitting.retain(|record| holds(&shown, record));
        }
        fitting
    }

    /// Whether `before` holds a later signed change, other than those that are `kept`.
    fn is_overtaken(
        &self,
        hand_edit: &Record,
        before: Option<&[u8]>,
        kept: &[(&Record, String)],
    ) -> bool {
        let trail = self.trail(before);
        let dropped = trail.iter().map(|(record, _)| *record).filter(|it| !holds(kept, it));
        let by_hand = trail.iter().filter_map(|(_, earlier)| self.signing_text(earlier));
        dropped.chain(by_hand).chain(self.signing(before)).any(|it| it.made() > hand_edit.made())
    }

    fn trail(&self, content: Option<&[u8]>) -> Trail<'a> {
        let Some(mut text) = text(content) else { return Vec::new() };
        let undo = |step: &Step<'a>| {
            text = step.undone(&text)?;
            Some((step.record, text.clone()))
        };
        self.steps.iter().rev().filter_map(undo).collect()
    }

    fn signing(&self, content: Option<&[u8]>) -> Option<&'a Record> {
        let vouching = self.all.vouching(self.requirements, self.path, content);
        vouching.filter(|it| it.kind() == Kind::Override).last()
    }

    /// A diff shows neither a byte-order mark nor that the last line has no end.
    fn signing_text(&self, text: &str) -> Option<&'a Record> {
        let endings = [text, text.strip_suffix('\n').unwrap_or(text)];
        let forms = endings.into_iter().flat_map(|it| [it.to_owned(), format!("{BOM}{it}")]);
        forms.filter_map(|form| self.signing(Some(form.as_bytes()))).max_by_key(|it| it.made())
    }
}

/// Who signed for a change from `before` to `after`, in words. `None` for a side is no file.
pub fn signed_change(
    all: &Records,
    requirements: &PlanRequirements,
    path: &str,
    before: Option<&[u8]>,
    after: Option<&[u8]>,
) -> Option<String> {
    let edits = SignedEdits::of(all, requirements, path);
    match edits.by_hand(before, after) {
        Some(record) => Some(format!("signed as it is, in {}", record.name)),
        None => edits.lead(before, after).then(|| "signed proposals lead to it".to_owned()),
    }
}

/// No file is the empty text. `None` is a file that is not text.
fn text(content: Option<&[u8]>) -> Option<String> {
    str::from_utf8(content.unwrap_or_default()).ok().map(in_lines)
}

fn holds(trail: &[(&Record, String)], record: &Record) -> bool {
    trail.iter().any(|(own, _)| own.claim().id == record.claim().id)
}

/// A step that does not fit was made on another branch, and is passed over.
fn reaches<'a>(mut steps: impl Iterator<Item = &'a Step<'a>>, start: &str, goal: &str) -> bool {
    let mut text = start.to_owned();
    steps.any(|step| {
        step.made_on(&text).is_some_and(|next| {
            text = next;
            text == goal
        })
    })
}

impl Step<'_> {
    fn made_on(&self, text: &str) -> Option<String> {
        Some(in_lines(&self.edit.apply(Some(text)).ok()?.unwrap_or_default()))
    }

    /// The text that this step turns into `text`. The diff only suggests it, and the edit proves it.
    fn undone(&self, text: &str) -> Option<String> {
        let mut earlier = text.to_owned();
        for hunk in diff_in(&self.record.shown).split("\n@@").skip(1) {
            let side = |mark| {
                let lines = hunk.lines().skip(1).filter_map(|it| it.strip_prefix([' ', mark]));
                lines.flat_map(|line| [line, "\n"]).collect::<String>()
            };
            earlier = earlier.replacen(&side('+'), &side('-'), 1);
        }
        (self.made_on(&earlier)? == text).then_some(earlier)
    }
}
