//! What the policy costs a person, from the last week of the log.

use std::collections::HashMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use vetogate_authority::{Checkpoint, Log, LogStatus, Logged};

use crate::subject::Subject;

const DAY: SignedDuration = SignedDuration::from_hours(24);
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Default)]
pub struct Attention {
    pub interruptions_a_day: f64,
    pub seconds_to_decide: Option<f64>,
}

pub fn measure(subject: &Subject, now: Timestamp) -> Result<Attention> {
    let (mut first, mut stops) = (None, 0_u32);
    let (mut filed, mut waits) = (HashMap::new(), Vec::new());
    for logged in Log::new(&subject.system).entries()? {
        let Logged { time, entry, .. } = logged?;
        if entry.project != subject.root {
            continue;
        }
        first.get_or_insert(time);
        let is_recent = now.duration_since(time) <= WEEK;
        let is_stop = matches!(entry.to, LogStatus::Asked | LogStatus::Denied | LogStatus::Waiting);
        stops += u32::from(
            is_recent
                && is_stop
                && entry.gate == Checkpoint::Hook
                && entry.from == LogStatus::Proposed,
        );
        match (entry.request, entry.to) {
            (Some(request), LogStatus::Waiting) => {
                filed.entry(request).or_insert(time);
            }
            (Some(request), LogStatus::Approved | LogStatus::SentBack | LogStatus::Killed) => {
                let since = filed.remove(&request).filter(|_| is_recent);
                waits.extend(since.map(|since| time.duration_since(since).as_secs_f64().max(0.0)));
            }
            _ => {}
        }
    }
    // A project that is two days old has had two days, not seven.
    let watched = first.map_or(DAY, |first| now.duration_since(first)).clamp(DAY, WEEK);
    waits.sort_by(f64::total_cmp);
    let middle = waits.get(waits.len().saturating_sub(1) / 2).zip(waits.get(waits.len() / 2));
    Ok(Attention {
        interruptions_a_day: f64::from(stops) / watched.div_duration_f64(DAY),
        seconds_to_decide: middle.map(|(low, high)| low.midpoint(*high)),
    })
}
