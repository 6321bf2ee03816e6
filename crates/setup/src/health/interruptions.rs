//! How much the policy interrupts a person, from the last week of the log.

use std::collections::{BTreeMap, VecDeque};

use jiff::{SignedDuration, Timestamp};
use vetogate_authority::{Checkpoint, EntrySummary, LogStatus};

const DAY: SignedDuration = SignedDuration::from_hours(24);
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Only the latest so many open requests and waits are kept, so memory does not grow with the log.
const MOST_KEPT: usize = 10_000;

pub struct Interruptions {
    now: Timestamp,
    first: Option<Timestamp>,
    stops: u32,
    /// When each request that is still open was filed.
    filed: BTreeMap<u64, Timestamp>,
    /// In seconds.
    waits: VecDeque<f64>,
}

impl Interruptions {
    pub fn new(now: Timestamp) -> Self {
        Self { now, first: None, stops: 0, filed: BTreeMap::new(), waits: VecDeque::new() }
    }

    /// Takes the project's entries, oldest first.
    pub fn see(&mut self, entry: &EntrySummary<'_>) {
        self.first.get_or_insert(entry.time);
        let is_recent = self.now.duration_since(entry.time) <= WEEK;
        let is_stop = matches!(entry.to, LogStatus::Asked | LogStatus::Denied | LogStatus::Waiting)
            && entry.gate == Checkpoint::Hook
            && entry.from == LogStatus::Proposed;
        self.stops = self.stops.saturating_add(u32::from(is_recent && is_stop));
        match (entry.request, entry.to) {
            (Some(request), LogStatus::Waiting) => {
                self.filed.entry(request).or_insert(entry.time);
            }
            (Some(request), LogStatus::Approved | LogStatus::SentBack | LogStatus::Killed) => {
                let filed = self.filed.remove(&request).filter(|_| is_recent);
                let wait = filed.map(|filed| entry.time.duration_since(filed).as_secs_f64());
                self.waits.extend(wait.map(|seconds| seconds.max(0.0)));
            }
            _ => {}
        }
        if self.filed.len() > MOST_KEPT {
            self.filed.pop_first();
        }
        if self.waits.len() > MOST_KEPT {
            self.waits.pop_front();
        }
    }

    pub fn interruptions_a_day(&self) -> f64 {
        // A project that is two days old has had two days, not seven.
        let watched = self.first.map_or(DAY, |it| self.now.duration_since(it)).clamp(DAY, WEEK);
        f64::from(self.stops) / watched.div_duration_f64(DAY)
    }

    /// The median. `None` if nothing was decided.
    pub fn seconds_to_decide(&self) -> Option<f64> {
        let mut waits = Vec::from(self.waits.clone());
        waits.sort_by(f64::total_cmp);
        Some(waits.get(waits.len().checked_sub(1)? / 2)?.midpoint(*waits.get(waits.len() / 2)?))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn see(interruptions: &mut Interruptions, seconds_ago: i64, request: u64, to: &str) {
        let time = interruptions.now - SignedDuration::from_secs(seconds_ago);
        let entry = json!({
            "time": time, "gate": "hook", "from": "proposed", "to": to, "reason": "", "request": request,
        });
        interruptions.see(&serde_json::from_str(&entry.to_string()).unwrap());
    }

    #[test]
    fn only_the_last_week_counts_but_a_wait_may_have_begun_before_it() {
        let (mut interruptions, day) = (Interruptions::new(Timestamp::UNIX_EPOCH), DAY.as_secs());
        assert_eq!(interruptions.seconds_to_decide(), None);
        for (days_ago, request, to) in [
            (30, 1, "waiting"),
            (29, 1, "approved"),
            (9, 2, "waiting"),
            (3, 2, "killed"),
            (3, 3, "waiting"),
            (1, 3, "sent-back"),
        ] {
            see(&mut interruptions, days_ago * day, request, to);
        }
        assert_eq!(interruptions.seconds_to_decide(), Some(4.0 * day as f64));
        assert_eq!(interruptions.interruptions_a_day(), 1.0 / 7.0);
    }

    #[test]
    fn a_flood_of_requests_is_all_counted_and_only_the_latest_are_kept() {
        let (mut interruptions, flood) =
            (Interruptions::new(Timestamp::UNIX_EPOCH), 3 * MOST_KEPT as u64);
        for request in 0..flood {
            see(&mut interruptions, 60, request, "waiting");
            if request % 2 == 0 {
                see(&mut interruptions, 0, request, "approved");
            }
        }
        assert_eq!((interruptions.filed.len(), interruptions.waits.len()), (MOST_KEPT, MOST_KEPT));
        assert_eq!(interruptions.interruptions_a_day(), flood as f64);
        assert_eq!(interruptions.seconds_to_decide(), Some(60.0));
    }
}
