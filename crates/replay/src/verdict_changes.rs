//! The past calls whose verdict differs between two policies.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use vetogate_authority::{Compiled, Sources};
use vetogate_effects::Call;
use vetogate_policy::Verdict;
use vetogate_sys::System;
use vetogate_text::{counted, escape};

use crate::facts::{ReplayFacts, Uncertainty};
use crate::past::{CallSelection, Observer, shown};
use crate::tally::keep_latest;
use crate::transcripts::PastCall;

const EXAMPLES: usize = 10;

#[derive(Default, Serialize)]
pub struct VerdictChanges {
    pub calls: u64,
    pub looser: Direction,
    pub stricter: Direction,
}

#[derive(Default, Serialize)]
pub struct Direction {
    pub calls: u64,
    /// The latest.
    pub examples: Vec<VerdictChange>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct VerdictChange {
    time: Timestamp,
    id: String,
    call: String,
    before: Verdict,
    after: Verdict,
    /// The rule behind the stricter verdict.
    rule: String,
    doubt: Option<Uncertainty>,
}

pub fn between(
    system: &System,
    selection: &CallSelection,
    root: &Path,
    [before, after]: [&Sources; 2],
) -> Result<VerdictChanges> {
    let comparer = || {
        // As in the comparison of the files, an old policy that does not parse counts as none.
        let before = before.compile(system, Some(root)).unwrap_or_default();
        let policies = [before, after.compile(system, Some(root))?];
        Ok(Comparer { root, policies, changes: VerdictChanges::default() })
    };
    let mut all = VerdictChanges::default();
    for part in selection.observe(system, comparer)?.1 {
        all.calls += part.calls;
        for (own, part) in [(&mut all.looser, part.looser), (&mut all.stricter, part.stricter)] {
            own.calls += part.calls;
            part.examples.into_iter().for_each(|it| keep_latest(&mut own.examples, EXAMPLES, it));
        }
    }
    Ok(all)
}

struct Comparer<'a> {
    root: &'a Path,
    policies: [Compiled; 2],
    changes: VerdictChanges,
}

impl Observer for Comparer<'_> {
    type Found = VerdictChanges;

    fn see(&mut self, replay_facts: &ReplayFacts<'_>, past: &PastCall, call: &Call) -> Result<()> {
        let judge = |policy| replay_facts.judge(call, &past.moment, Some(self.root), policy);
        let [(old, old_doubt), (new, new_doubt)] = self.policies.each_ref().map(judge);
        let (before, after) = (old.verdict(), new.verdict());
        self.changes.calls += 1;
        let (direction, stricter) = match after.cmp(&before) {
            std::cmp::Ordering::Less => (&mut self.changes.looser, &old),
            std::cmp::Ordering::Greater => (&mut self.changes.stricter, &new),
            std::cmp::Ordering::Equal => return Ok(()),
        };
        direction.calls += 1;
        let change = VerdictChange {
            time: past.moment.time,
            id: past.id.clone(),
            call: shown(call, &[&old, &new]),
            before,
            after,
            rule: stricter.findings.first().map(|it| it.rule.clone()).unwrap_or_default(),
            doubt: old_doubt.or(new_doubt),
        };
        keep_latest(&mut direction.examples, EXAMPLES, change);
        Ok(())
    }

    fn finish(self) -> VerdictChanges {
        self.changes
    }
}

impl VerdictChanges {
    pub fn summary(&self) -> String {
        let calls = counted(self.calls as usize, "past call");
        match (self.calls, self.looser.calls, self.stricter.calls) {
            (0, ..) => "This machine has no past calls to try it on.".to_owned(),
            (_, 0, 0) => format!("No verdict changes in {calls}."),
            (_, looser, stricter) => format!("Of {calls}: {looser} looser, {stricter} stricter."),
        }
    }

    /// A line for each example, the looser first.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for Direction { calls, examples } in [&self.looser, &self.stricter] {
            lines.extend(examples.iter().map(
                |VerdictChange { call, before, after, rule, doubt, .. }| {
                    let doubt = if doubt.is_some() { ", uncertain" } else { "" };
                    escape(&format!("{before:<4} -> {after:<4}  {call}  ({rule}{doubt})"))
                },
            ));
            let more = calls - examples.len() as u64;
            lines.extend((more > 0).then(|| format!("and {more} more")));
        }
        lines
    }
}
