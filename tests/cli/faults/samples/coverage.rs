//! Each path in the state folder has a sample, or a reason to have none.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::{SAMPLES, STATE};
use crate::support::files::files_below;

const STATE_FOLDER: &str = include_str!("../../../../crates/sys/src/state.rs");

/// The strings in that file that no sample is needed for.
const NOT_SAMPLED: [(&str, &str); 9] = [
    ("cache", "a cache"),
    ("inboxes", "locks"),
    ("setup.lock", "a lock"),
    ("shipping/running", "locks, and terms that count only while their lock is held"),
    ("health.log", "output"),
    ("serve.log", "output"),
    ("create", "no path"),
    (".json", "no path"),
    ("{number}-{shown}.json", "a name in `relayed`"),
];

/// The same for the endings of a session's files, which the gate names.
const NOT_SAMPLED_IN_SESSIONS: [(&str, &str); 5] = [
    ("ticker-lock", "a lock"),
    ("open", "a cache of the journal"),
    ("crew-lock", "a lock"),
    ("start-lock", "a lock"),
    ("json", "a name in `taint`"),
];

/// Every string in the code, less the comments.
fn strings(code: &str) -> BTreeSet<&str> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    lines.flat_map(|line| line.split('"').skip(1).step_by(2)).collect()
}

/// The path of each sampled file, from its state folder.
fn sampled() -> Vec<String> {
    let state = format!("{}/", STATE.replacen('.', "dot-", 1));
    let files = files_below(Path::new(SAMPLES));
    files.iter().filter_map(|it| Some(it.to_str()?.split_once(&state)?.1.to_owned())).collect()
}

fn lacking(code: &str) -> Vec<String> {
    let sampled = sampled();
    let has_sample = |path: &str| match path.split_once('{') {
        Some((start, _)) => !start.is_empty() && sampled.iter().any(|it| it.starts_with(start)),
        None => sampled.iter().any(|it| Path::new(it).starts_with(path)),
    };
    let mut wanted = Vec::new();
    for path in
        strings(code).into_iter().filter(|it| NOT_SAMPLED.iter().all(|(name, _)| name != it))
    {
        wanted.push(path.to_owned());
        if code.contains(&format!("mirrored({path:?})")) {
            wanted.push(format!("mirror/{path}"));
        }
    }
    wanted.retain(|path| !has_sample(path));
    wanted
}

#[test]
fn each_stored_path_has_a_sample() {
    let lacking = lacking(STATE_FOLDER);
    assert!(
        lacking.is_empty(),
        "make a sample as CONTRIBUTING.md says, or add to NOT_SAMPLED: {lacking:?}"
    );
    let strings = strings(STATE_FOLDER);
    for (name, why) in NOT_SAMPLED {
        assert!(strings.contains(name), "`{name}` ({why}) is gone, so take it off the list");
    }
}

#[test]
fn a_new_path_is_noticed_however_it_is_declared() {
    let code = r#"
        /// The "old" one.
        log => "log.jsonl",
        notes => "grants/notes",
        self.0.join(format!("seen-by-{host}"))
        self.mirrored("away.json")
    "#;
    assert_eq!(lacking(code), ["mirror/away.json", "grants/notes", "seen-by-{host}"]);
}

#[test]
fn each_file_of_a_session_has_a_sample() {
    let sources = files_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/gate/src"));
    let code: String = sources.iter().map(|it| fs::read_to_string(it).unwrap()).collect();
    let names_a_file = |line: &&str| {
        [".file(", ".with_extension(", "const RECORD"].iter().any(|it| line.contains(it))
    };
    let mut endings: BTreeSet<_> = code.lines().filter(names_a_file).flat_map(strings).collect();
    for (ending, why) in NOT_SAMPLED_IN_SESSIONS {
        assert!(endings.remove(ending), "`{ending}` ({why}) is gone, so take it off the list");
    }

    let sampled = sampled();
    let in_sessions = sampled.iter().filter_map(|it| it.strip_prefix("sessions/"));
    // The journal itself has no ending.
    let found = Vec::from_iter(in_sessions.map(|it| it.split_once('.').unwrap_or_default().1));
    endings.retain(|ending| match ending.split_once('{') {
        Some((start, _)) => !found.iter().any(|it| it.starts_with(start)),
        None => !found.contains(ending),
    });
    assert!(endings.is_empty(), "make a sample as CONTRIBUTING.md says: {endings:?}");
}
