//! Drafts narrow exceptions for the calls that are always approved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use vetogate_authority::{LogStatus, Logged};
use vetogate_effects::OperationKind;
use vetogate_gate::CallFacts;
use vetogate_policy::{ExceptionDraft, Lift, Policy, built_in_rules};

use super::{Lessons, SuggestedChange, Suggestion, slug};
use crate::exceptions::{LASTS, exception_table, kind_of, lift_of, widened};

const ENOUGH: u64 = 5;
/// No exception is drafted for these classes: they depend on the moment, or protect Vetogate itself.
const NEVER: [&str; 6] = ["secret", "discard", "settings", "guard", "unreadable", "privilege"];

#[derive(Default)]
pub struct ApprovalCounts {
    /// By a draft's widest form, and then by the draft.
    families: BTreeMap<ExceptionDraft, BTreeMap<ExceptionDraft, Count>>,
    /// The rules under which a signer has said no.
    refused: BTreeSet<String>,
    /// For entries that hold no drafts, those of each item.
    judged_again: BTreeMap<String, Lift>,
}

#[derive(Default, Clone, Copy)]
struct Count {
    ran: u64,
    /// Asked at the host's prompt and never run. That counts as a no, which no host reports.
    unanswered: u64,
    last: Timestamp,
}

impl Count {
    fn and(self, other: &Self) -> Self {
        let (ran, unanswered) = (self.ran + other.ran, self.unanswered + other.unanswered);
        Self { ran, unanswered, last: self.last.max(other.last) }
    }
}

impl ApprovalCounts {
    pub fn note(&mut self, logged: &Logged, root: &Path, facts: &CallFacts<'_>) -> Result<()> {
        use LogStatus::{Asked, Killed, Ran, Remembered, Revoked, SentBack};
        let Logged { time, entry, .. } = logged;
        let Some(rule) = &entry.rule else { return Ok(()) };
        if matches!(entry.to, SentBack | Killed | Revoked) {
            self.refused.insert(rule.clone());
        }
        if !matches!(entry.to, Asked | Ran | Remembered) {
            return Ok(());
        }
        let known = entry.exceptions.as_ref().or(self.judged_again.get(&entry.item)).cloned();
        let lift = known.map_or_else(|| lift_of(entry, root, facts), Ok)?;
        if entry.exceptions.is_none() {
            self.judged_again.insert(entry.item.clone(), lift.clone());
        }
        let Lift::By(drafts) = lift else { return Ok(()) };
        for draft in drafts {
            let count = self.families.entry(widened(&draft)).or_default().entry(draft).or_default();
            if entry.to == Asked {
                count.unanswered += 1;
            } else {
                (count.ran, count.last) = (count.ran + 1, *time);
                count.unanswered = count.unanswered.saturating_sub((entry.from == Asked).into());
            }
        }
        Ok(())
    }

    /// A wider draft is offered only if the calls differed, and none of them was refused.
    pub fn lessons(&self, policy: &Policy, now: Timestamp) -> Lessons {
        let mut frequent = Vec::new();
        for (wide, members) in &self.families {
            let all = members.values().fold(Count::default(), Count::and);
            let own = members.iter().filter(|(_, count)| count.ran >= ENOUGH);
            let own = Vec::from_iter(own.map(|(draft, count)| (draft, *count)));
            if members.len() > 1 && all.ran >= ENOUGH && (all.unanswered == 0 || own.is_empty()) {
                frequent.push((wide, all));
            } else {
                frequent.extend(own);
            }
        }
        let mut lessons = Lessons::default();
        for (draft, count) in frequent.into_iter().filter(|(it, _)| !policy.covers(it, now)) {
            let Some(end) = count.last.checked_add(LASTS).ok().filter(|end| *end > now) else {
                continue;
            };
            match self.obstacle(draft, &count) {
                None => lessons.drafts.push(suggestion(draft, &count, end)),
                Some(why) => lessons.left_out.push(format!(
                    "`{}` was approved {} times, but {why}.",
                    subject_of(draft),
                    count.ran
                )),
            }
        }
        lessons
    }

    /// Why something that was approved often enough gets no draft.
    fn obstacle(&self, draft: &ExceptionDraft, count: &Count) -> Option<String> {
        let rule = &draft.rule;
        match count.unanswered {
            _ if !is_learnable(draft) => Some(format!("no exception to {rule} is ever learnt")),
            _ if self.refused.contains(rule) => Some(format!("a signer has said no under {rule}")),
            0 => None,
            1 => Some("one question about it got no yes, which counts as a no".to_owned()),
            many => Some(format!("{many} questions about it got no yes, which counts as a no")),
        }
    }
}

/// The built-in rules about files turn on what a file holds at the moment, so none is learnt.
fn is_learnable(draft: &ExceptionDraft) -> bool {
    match kind_of(draft) {
        Some(kind) => !NEVER.contains(&kind.class()) && kind != OperationKind::ForcePush,
        None => built_in_rules().all(|rule| rule.id != draft.rule),
    }
}

fn subject_of(draft: &ExceptionDraft) -> String {
    Vec::from_iter(draft.conditions().map(|(_, pattern)| pattern)).join(" ")
}

fn suggestion(draft: &ExceptionDraft, count: &Count, end: Timestamp) -> Suggestion {
    let subject = subject_of(draft);
    let name = match draft.command {
        Some(_) => slug(&subject),
        None => slug(&format!("{} {subject}", draft.rule)),
    };
    let why = format!("Approved {} times, and never refused.", count.ran);
    Suggestion {
        name: format!("allow-{name}"),
        because: format!("`{subject}` asks, as {}. {why}", draft.rule),
        change: SuggestedChange::Policy(exception_table(draft, end, &why)),
    }
}
