//! The sessions that a project's snapshots tell of, and choosing one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::Serialize;
use vetogate_snapshots::Snapshot;
use vetogate_text::{escape, some_of};

const SHORT_CHARACTERS: usize = 8;
const MOST_NAMED: usize = 8;

#[derive(Debug, Serialize)]
pub struct SessionSummary {
    pub id: String,
    /// A start of the id that no other session here shares.
    #[serde(skip)]
    pub short_id: String,
    pub started: Timestamp,
    /// The time of its last snapshot.
    pub last_seen: Timestamp,
    pub turns: usize,
}

pub fn is_of(snapshot: &Snapshot, id: &str) -> bool {
    snapshot.occasion.session.as_deref() == Some(id)
}

/// The latest first.
fn list(all: &[Snapshot]) -> Vec<SessionSummary> {
    let mut by_id: BTreeMap<&str, Vec<&Snapshot>> = BTreeMap::new();
    for snapshot in all {
        if let Some(id) = &snapshot.occasion.session {
            by_id.entry(id).or_default().push(snapshot);
        }
    }
    let short_id = |id: &str| {
        let mut starts = id.char_indices().skip(SHORT_CHARACTERS).filter_map(|it| id.get(..it.0));
        let is_unique = |start: &&str| by_id.keys().all(|it| *it == id || !it.starts_with(start));
        starts.find(is_unique).unwrap_or(id).to_owned()
    };
    let mut sessions = Vec::from_iter(&by_id);
    sessions.sort_by_key(|(_, own)| Reverse(own.last().map(|it| it.number)));
    let summary = |(id, own): (&&str, &Vec<&Snapshot>)| {
        Some(SessionSummary {
            id: (*id).to_owned(),
            short_id: short_id(id),
            started: own.first()?.made,
            last_seen: own.last()?.made,
            turns: own.iter().filter(|it| it.reason().begins_turn()).count(),
        })
    };
    sessions.into_iter().filter_map(summary).collect()
}

/// The session that is meant, and the others that have had a turn.
pub fn choose(
    all: &[Snapshot],
    wanted: Option<&str>,
) -> Result<(SessionSummary, Vec<SessionSummary>)> {
    let mut sessions = list(all);
    if sessions.is_empty() {
        bail!(
            "no agent session is recorded in this project: run this in a project that \
             `vetogate init` has set up, after an agent has worked there"
        );
    }
    let place = match wanted {
        // A client that has only just been opened must not hide the night's work.
        None => sessions.iter().position(|it| it.turns > 0).unwrap_or(0),
        Some(wanted) => place_of(&sessions, wanted)?,
    };
    let chosen = sessions.remove(place);
    sessions.retain(|it| it.turns > 0);
    Ok((chosen, sessions))
}

fn place_of(sessions: &[SessionSummary], wanted: &str) -> Result<usize> {
    if let Some(place) = sessions.iter().position(|it| it.id == wanted) {
        return Ok(place);
    }
    let fitting = Vec::from_iter(sessions.iter().zip(0..).filter(|it| it.0.id.starts_with(wanted)));
    let wanted = escape(wanted);
    match fitting.as_slice() {
        [(_, place)] => Ok(*place),
        [] => bail!(
            "no session in this project starts with `{wanted}`: the latest are {}",
            some_of(sessions.iter().map(|it| escape(&it.short_id)), MOST_NAMED)
        ),
        _ => bail!(
            "several sessions start with `{wanted}`: choose one of {}",
            some_of(fitting.iter().map(|(it, _)| escape(&it.short_id)), MOST_NAMED)
        ),
    }
}

fn turns(all: &[Snapshot]) -> impl Iterator<Item = &Snapshot> {
    all.iter().filter(|it| it.reason().begins_turn())
}

/// Whether a turn of another session ran in the same folder during one of this session's.
pub fn is_shared(all: &[Snapshot], id: &str, others: &[SessionSummary]) -> bool {
    // A turn with no end is known to have lasted only until its session's last snapshot.
    let last_seen = |turn| others.iter().find(|it| is_of(turn, &it.id)).map(|it| it.last_seen);
    let overlaps = |own: &Snapshot, other| {
        let Some(seen) = last_seen(other) else { return false };
        own.worktree == other.worktree
            && other.end.as_ref().map_or(seen, |end| end.at) > own.made
            && own.end.as_ref().is_none_or(|end| other.made < end.at)
    };
    turns(all).filter(|it| is_of(it, id)).any(|own| turns(all).any(|other| overlaps(own, other)))
}

/// Whether another session has begun a turn in the same folder since snapshot `number`.
pub fn is_followed(all: &[Snapshot], id: &str, number: u64) -> bool {
    let start = all.iter().find(|it| it.number == number);
    let mut later = turns(all).filter(|it| it.number > number && !is_of(it, id));
    later.any(|it| start.is_some_and(|start| start.worktree == it.worktree))
}
