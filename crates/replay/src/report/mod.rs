//! What an agent did in one session, from the snapshots, the log and the session's own notes.
//!
//! Every text in a report has its secrets masked. A private text is `None`.

mod dependencies;
mod entries;
mod sessions;
mod stops;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use vetogate_authority::Log;
use vetogate_gate::{Activity, Session};
use vetogate_snapshots::{FileChange, Reason, Snapshot, Store};
use vetogate_sys::{System, Version};
use vetogate_text::excerpt;

pub use sessions::SessionSummary;
use stops::History;
pub use stops::{Loss, Outcome, Stop};

const MOST_TEXT_BYTES: usize = 4096;

#[derive(Debug, Serialize)]
pub struct Report {
    version: Version,
    pub session: SessionSummary,
    /// The folder that it worked in. The names of files start there.
    pub worktree: Option<String>,
    /// Its last turn is under way, or was interrupted.
    pub is_open: bool,
    /// Another session worked in the same folder at the same time, so some changes may be that one's.
    pub is_shared: bool,
    /// Some text is left out because of a private tier.
    pub is_private: bool,
    pub prompts: Vec<Prompt>,
    pub files: Vec<File>,
    pub removed_refs: Vec<String>,
    pub lost: Vec<Loss>,
    pub commits: Vec<Commit>,
    /// Added to a manifest, by whatever means.
    pub packages: Vec<Package>,
    /// Named in an install command that was let run. It may have failed.
    pub installs: Vec<vetogate_gate::Install>,
    /// Named in a call that was let run.
    pub hosts: Vec<Host>,
    pub exceptions: Vec<Exception>,
    pub stops: Vec<Stop>,
    pub undo: Option<Undo>,
    /// What could not be found out, and why.
    pub gaps: Vec<String>,
    /// The latest first.
    pub other_sessions: Vec<SessionSummary>,
}

#[derive(Debug, Serialize)]
pub struct Prompt {
    pub time: Timestamp,
    pub snapshot: u64,
    /// Its first line.
    pub text: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct File {
    pub path: String,
    pub change: FileChange,
}

#[derive(Debug, Serialize)]
pub struct Commit {
    pub id: String,
    pub subject: Option<String>,
    pub is_pushed: bool,
}

#[derive(Debug, Serialize)]
pub struct Package {
    pub name: Option<String>,
    pub manifest: String,
}

#[derive(Debug, Serialize)]
pub struct Host {
    pub name: String,
    pub calls: usize,
}

#[derive(Debug, Serialize)]
pub struct Exception {
    pub rule: String,
    pub why: String,
    pub calls: usize,
}

#[derive(Debug, Serialize)]
pub struct Undo {
    /// The number for `vetogate undo`.
    pub snapshot: u64,
    /// That takes back the later turns of other sessions too.
    pub takes_others: bool,
}

/// The report on the session whose id starts with `wanted`, or else on the project's latest.
pub fn report(system: &System, folder: &Path, wanted: Option<&str>) -> Result<Report> {
    let store = Store::at(system, folder);
    let all = store.snapshots()?;
    let (summary, other_sessions) = sessions::choose(&all, wanted)?;
    let (id, session) = (summary.id.as_str(), Session::new(system, &summary.id));
    let own = Vec::from_iter(all.iter().filter(|it| sessions::is_of(it, id)));
    let last_turn = own.iter().rfind(|it| it.reason().begins_turn());
    let worktree = last_turn.or(own.last()).and_then(|it| it.worktree.as_deref());
    let name = |path: &Path| {
        let inside = worktree.and_then(|root| path.strip_prefix(root).ok());
        safe(&inside.unwrap_or(path).to_string_lossy())
    };

    // A person's words may quote the tier, and a commit or a manifest may be a tainted session's.
    let is_tainted = session.is_tainted(system);
    let is_private = is_tainted || store.policy.as_ref().is_some_and(|it| it.has_private_tier());
    let unless_private = |text: &str| (!is_private && !text.is_empty()).then(|| safe(text));

    let idle_since = |id: &str| Session::new(system, id).idle_since();
    let work = store.work(id, &all, &idle_since, &dependencies::is_manifest);
    let logged = entries::of_session(&Log::new(system), id, summary.started)?;
    let mut history = History::of(logged);
    history.withhold(is_private, is_tainted);
    let mut activity = session.activity()?;
    activity.retain(|it| it.asked.as_ref().is_none_or(|key| history.take_yes(key)));

    let prompt = |it: &&Snapshot| {
        let text = unless_private(&it.occasion.words);
        (it.reason() == Reason::Prompt).then_some(Prompt {
            time: it.made,
            snapshot: it.number,
            text,
        })
    };
    let commit = |it: vetogate_snapshots::Commit| Commit {
        subject: unless_private(&it.subject),
        is_pushed: it.is_pushed,
        id: it.id,
    };
    let packages = dependencies::added(&work.revisions).into_iter();
    let packages =
        packages.map(|(path, it)| Package { name: unless_private(&it), manifest: name(path) });
    let takes_others = |number| sessions::is_followed(&all, id, number);
    Ok(Report {
        version: Version,
        worktree: worktree.map(|it| safe(&it.to_string_lossy())),
        is_open: last_turn.is_some_and(|it| it.end.is_none()),
        is_shared: sessions::is_shared(&all, id, &other_sessions),
        is_private,
        prompts: own.iter().filter_map(prompt).collect(),
        files: work
            .files
            .iter()
            .map(|(it, change)| File { path: name(it), change: *change })
            .collect(),
        removed_refs: work.removed_refs.iter().map(|it| safe(it)).collect(),
        lost: history.lost,
        packages: packages.collect(),
        commits: work.commits.into_iter().map(commit).collect(),
        installs: counts(&activity, |it| &it.installs).map(|(install, _)| install).collect(),
        hosts: counts(&activity, |it| &it.hosts)
            .map(|(name, calls)| Host { name, calls })
            .collect(),
        exceptions: counts(&activity, |it| &it.exceptions)
            .map(|((rule, why), calls)| Exception { rule, why, calls })
            .collect(),
        stops: history.stops,
        undo: work.undo.map(|snapshot| Undo { snapshot, takes_others: takes_others(snapshot) }),
        gaps: work.gaps.iter().map(|it| safe(it)).collect(),
        other_sessions,
        session: summary,
    })
}

fn safe(text: &str) -> String {
    excerpt(text, MOST_TEXT_BYTES)
}

/// Each thing in one field of the calls, with the number of calls that have it.
fn counts<T: Ord + Clone>(
    activity: &[Activity],
    field: fn(&Activity) -> &BTreeSet<T>,
) -> impl Iterator<Item = (T, usize)> {
    let mut counts = BTreeMap::new();
    for thing in activity.iter().flat_map(field) {
        *counts.entry(thing.clone()).or_default() += 1;
    }
    counts.into_iter()
}
