//! Counting the verdicts that past calls would get.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use vetogate_authority::{Compiled, Sources, project_root};
use vetogate_effects::Call;
use vetogate_gate::item;
use vetogate_policy::Verdict;
use vetogate_sys::System;
use vetogate_text::mask;

use crate::facts::{ReplayFacts, Uncertainty};
use crate::past::{CallSelection, Observer, ReadSummary, shown};
use crate::transcripts::PastCall;

const EXAMPLES: usize = 3;
const MOST_FOLDERS: usize = 1000;
const DAY_SECONDS: i64 = 24 * 60 * 60;

#[derive(Default, Serialize)]
pub struct VerdictTally {
    pub calls: u64,
    pub pass: u64,
    pub ask: u64,
    pub deny: u64,
    pub uncertain: BTreeMap<Uncertainty, u64>,
    /// Each stop counts for the strictest rule that objected.
    pub rules: BTreeMap<String, Stops>,
    /// The latest calls, if they were asked for.
    pub listed: Vec<Example>,
    /// The days in UTC on which there was a call.
    #[serde(skip)]
    pub days: BTreeSet<i64>,
}

#[derive(Default, Serialize)]
pub struct Stops {
    pub stops: u64,
    pub uncertain: u64,
    /// The latest.
    pub examples: Vec<Example>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Example {
    pub time: Timestamp,
    pub id: String,
    pub call: String,
    pub verdict: Verdict,
    pub doubt: Option<Uncertainty>,
}

/// What to count and list.
#[derive(Default, Clone, Copy)]
pub struct TallyOptions<'a> {
    pub text: Option<&'a str>,
    pub listed: usize,
}

/// Judges each call by the policy files of its own project, as they are now.
pub fn tally(
    system: &System,
    selection: &CallSelection,
    focus: TallyOptions<'_>,
) -> Result<(ReadSummary, VerdictTally)> {
    let counter = || {
        Ok(Counter {
            system,
            focus,
            rules_by_folder: HashMap::new(),
            tally: VerdictTally::default(),
        })
    };
    let (reading, parts) = selection.observe(system, counter)?;
    let mut all = VerdictTally::default();
    for part in parts {
        all.calls += part.calls;
        (all.pass, all.ask, all.deny) =
            (all.pass + part.pass, all.ask + part.ask, all.deny + part.deny);
        for (doubt, count) in part.uncertain {
            *all.uncertain.entry(doubt).or_default() += count;
        }
        for (rule, stops) in part.rules {
            let own = all.rules.entry(rule).or_default();
            (own.stops, own.uncertain) = (own.stops + stops.stops, own.uncertain + stops.uncertain);
            stops.examples.into_iter().for_each(|it| keep_latest(&mut own.examples, EXAMPLES, it));
        }
        part.listed.into_iter().for_each(|it| keep_latest(&mut all.listed, focus.listed, it));
        all.days.extend(part.days);
    }
    Ok((reading, all))
}

/// `kept` stays sorted, so the outcome does not depend on which worker saw what.
pub fn keep_latest<T: Ord>(kept: &mut Vec<T>, most: usize, new: T) {
    kept.insert(kept.partition_point(|other| *other < new), new);
    if kept.len() > most {
        kept.remove(0);
    }
}

/// A project's root, and its compiled policy.
type ProjectRules = (Option<PathBuf>, Compiled);

struct Counter<'a> {
    system: &'a System,
    focus: TallyOptions<'a>,
    rules_by_folder: HashMap<PathBuf, Rc<ProjectRules>>,
    tally: VerdictTally,
}

impl Counter<'_> {
    fn rules_at(&mut self, folder: &Path) -> Result<Rc<ProjectRules>> {
        if let Some(rules) = self.rules_by_folder.get(folder) {
            return Ok(rules.clone());
        }
        let (system, root) = (self.system, project_root(self.system, folder));
        let rules = match self.rules_by_folder.values().find(|known| known.0 == root) {
            Some(known) => known.clone(),
            None => {
                let sources = Sources::read(system, root.as_deref())?;
                let compiled = sources.compile(system, root.as_deref())?;
                Rc::new((root, compiled))
            }
        };
        if self.rules_by_folder.len() >= MOST_FOLDERS {
            self.rules_by_folder.clear();
        }
        self.rules_by_folder.insert(folder.to_owned(), rules.clone());
        Ok(rules)
    }
}

impl Observer for Counter<'_> {
    type Found = VerdictTally;

    fn see(&mut self, replay_facts: &ReplayFacts<'_>, past: &PastCall, call: &Call) -> Result<()> {
        let holds = |text| item(call).contains(text) && mask(&item(call)).contains(text);
        if !self.focus.text.is_none_or(holds) {
            return Ok(());
        }
        let mut rules = self.rules_at(&past.start)?;
        if rules.0.is_none() {
            rules = self.rules_at(&call.cwd)?;
        }
        let (judgement, doubt) =
            replay_facts.judge(call, &past.moment, rules.0.as_deref(), &rules.1);
        let (tally, time, verdict) = (&mut self.tally, past.moment.time, judgement.verdict());
        tally.calls += 1;
        *match verdict {
            Verdict::Pass => &mut tally.pass,
            Verdict::Ask => &mut tally.ask,
            Verdict::Deny => &mut tally.deny,
        } += 1;
        tally.days.insert(time.as_second() / DAY_SECONDS);
        doubt.into_iter().for_each(|doubt| *tally.uncertain.entry(doubt).or_default() += 1);

        let offer = |kept: &mut Vec<Example>, most: usize| {
            if kept.len() < most || kept.first().is_some_and(|oldest| oldest.time <= time) {
                let (id, call) = (past.id.clone(), shown(call, &[&judgement]));
                keep_latest(kept, most, Example { time, id, call, verdict, doubt });
            }
        };
        offer(&mut tally.listed, self.focus.listed);
        if let Some(finding) = judgement.findings.first() {
            let rule = tally.rules.entry(finding.rule.clone()).or_default();
            rule.stops += 1;
            rule.uncertain += u64::from(doubt.is_some());
            offer(&mut rule.examples, EXAMPLES);
        }
        Ok(())
    }

    fn finish(self) -> VerdictTally {
        self.tally
    }
}
