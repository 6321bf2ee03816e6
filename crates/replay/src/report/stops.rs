//! From a session's entries in the log to its stops, each with how it came out.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use vetogate_authority::{Checkpoint, LogEntry, LogStatus, Logged};
use vetogate_gate::Activity;

const LOST: &str = "work.lost";

/// A call or a request. Repeats with the same outcome are one stop.
#[derive(Debug, Serialize)]
pub struct Stop {
    /// The first time.
    pub time: Timestamp,
    pub item: Option<String>,
    pub rule: Option<String>,
    pub outcome: Outcome,
    pub times: usize,
    pub request: Option<u64>,
    /// Who signed the decision, and the reason that they gave.
    pub by: Option<String>,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It went to the inbox, and the log has no decision.
    Undecided,
    /// A guarded file changed where the hook could not see it.
    Noticed,
    Denied,
    Killed,
    SentBack,
    Revoked,
    /// It went to the client's prompt, and was not seen to run.
    Asked,
    Approved,
    /// It was approved, and then ran.
    Ran,
}

/// What one turn lost.
#[derive(Debug, Serialize)]
pub struct Loss {
    pub time: Timestamp,
    pub names: Option<String>,
    /// The number for `vetogate restore --lost`.
    pub snapshot: Option<u64>,
}

#[derive(Default)]
pub struct History {
    pub stops: Vec<Stop>,
    pub lost: Vec<Loss>,
    /// How often each call ran after a yes at the prompt.
    yeses: HashMap<String, usize>,
}

impl History {
    pub fn of(entries: Vec<Logged>) -> Self {
        let mut history = Self::default();
        for Logged { time, entry, .. } in entries {
            history.follow(time, entry.masked());
        }
        history.fold_repeats();
        history
    }

    fn follow(&mut self, time: Timestamp, entry: LogEntry) {
        let outcome = match entry.to {
            LogStatus::Noticed if entry.rule.as_deref() == Some(LOST) => {
                let command = entry.reason.rsplit_once("`vetogate restore ");
                let snapshot = command.and_then(|(_, it)| it.split(' ').next()?.parse().ok());
                return self.lost.push(Loss { time, names: Some(entry.item), snapshot });
            }
            LogStatus::Noticed => Outcome::Noticed,
            LogStatus::Waiting => Outcome::Undecided,
            LogStatus::Denied => Outcome::Denied,
            LogStatus::Killed => Outcome::Killed,
            LogStatus::SentBack => Outcome::SentBack,
            LogStatus::Revoked => Outcome::Revoked,
            LogStatus::Asked => Outcome::Asked,
            LogStatus::Approved | LogStatus::Used => Outcome::Approved,
            LogStatus::Ran => Outcome::Ran,
            _ => return,
        };
        if entry.gate == Checkpoint::Prompt && outcome == Outcome::Ran {
            *self.yeses.entry(Activity::key_of(&entry)).or_default() += 1;
        }
        let is_decision = entry.decision.is_some() && entry.gate == Checkpoint::Inbox;
        let earlier = self.stops.iter_mut().rev();
        let mut earlier = earlier.filter(|stop| stop.request == entry.request);
        let is_same = |stop: &Stop| stop.item.as_ref() == Some(&entry.item);
        let is_continued = |stop: &&mut Stop| match outcome {
            _ if is_decision => true,
            Outcome::Ran | Outcome::Approved => {
                is_same(stop) && matches!(stop.outcome, Outcome::Asked | Outcome::Approved)
            }
            // The agent has tried again, or has been told of the no.
            Outcome::Undecided => stop.outcome == outcome,
            _ => matches!(stop.outcome, Outcome::Killed | Outcome::SentBack),
        };
        let may_continue = entry.request.is_some() || outcome == Outcome::Ran;
        let found = may_continue.then(|| earlier.find(is_continued)).flatten();
        let (by, reason) = match is_decision {
            true => (Some(entry.actor), Some(entry.reason).filter(|it| !it.is_empty())),
            false => (None, None),
        };
        match found {
            Some(stop) if is_decision && stop.outcome != Outcome::Ran => {
                (stop.outcome, stop.by, stop.reason) = (outcome, by, reason);
            }
            Some(stop) if outcome == Outcome::Ran => stop.outcome = outcome,
            Some(_) => {}
            None => {
                let (item, rule, request) = (Some(entry.item), entry.rule, entry.request);
                self.stops.push(Stop { time, item, rule, outcome, times: 1, request, by, reason });
            }
        }
    }

    fn fold_repeats(&mut self) {
        let mut places = HashMap::new();
        for stop in std::mem::take(&mut self.stops) {
            let key = (stop.item.clone(), stop.rule.clone(), stop.outcome, stop.request);
            let place = *places.entry(key).or_insert(self.stops.len());
            match self.stops.get_mut(place) {
                Some(first) => first.times += 1,
                None => self.stops.push(stop),
            }
        }
    }

    /// In a project with a private tier, takes out a person's words and the names of what was lost,
    /// which quote stashes. For a tainted session the calls go too.
    pub fn withhold(&mut self, is_private: bool, is_tainted: bool) {
        for stop in &mut self.stops {
            stop.reason.take_if(|_| is_private);
            stop.item.take_if(|_| is_tainted);
        }
        for loss in &mut self.lost {
            loss.names.take_if(|_| is_private);
        }
    }

    /// Whether a call at the prompt ran. Each time that it did counts once.
    pub fn take_yes(&mut self, key: &str) -> bool {
        let left = self.yeses.get_mut(key).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    }
}
