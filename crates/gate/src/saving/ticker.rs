//! The process that takes a snapshot each minute of a turn, however long a call runs.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use vetogate_snapshots::{
    ABANDONED_AFTER, Extent, LONG_TIMEOUT, Occasion, Reason, SnapshotError, Store,
};
use vetogate_sys::{Lock, System, daemon};

use crate::Session;

/// A little under a minute, which leaves time for the snapshot itself.
const INTERVAL: Duration = Duration::from_secs(55);
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// It stays this long between turns, so that most prompts need not start it.
const LINGER: Duration = Duration::from_mins(5);

/// Starts it, unless the session has one. `unfinished` is a project that the hook had no time to read.
pub(super) fn start(system: &System, session: &Session, id: &str, unfinished: Option<&Path>) {
    if unfinished.is_none() && Lock::is_held(&session.file("ticker-lock")) {
        return;
    }
    let Ok(own) = std::env::current_exe() else { return };
    let mut ticker = Command::new(own.with_file_name("vetogate"));
    ticker.args(["internal", "snapshots", &format!("--session={id}")]);
    ticker.args(unfinished.iter().flat_map(|folder| ["--first".as_ref(), folder.as_os_str()]));
    ticker.arg("--").args(system.pins());
    daemon::detach(&mut ticker).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // The next prompt tries again.
    let _ = ticker.spawn();
}

/// The body of that process. It returns once the session has gone quiet.
pub fn keep_saving(system: &System, id: &str, first: Option<&Path>) -> Result<(), SnapshotError> {
    let session = Session::new(system, id);
    let save = |store: &Store<'_>| {
        let occasion = Occasion {
            reason: Reason::Interval,
            words: String::new(),
            session: Some(id.to_owned()),
        };
        store.writer(LONG_TIMEOUT)?.take(occasion, &Extent::whole()).map(drop)
    };
    first.map_or(Ok(()), |folder| save(&Store::at(system, folder)))?;
    if session.open_turn().is_none() && !session.expects_turn() {
        return Ok(());
    }
    let _lock = Lock::take_within(&session.file("ticker-lock"), LOOK_EVERY / 10)?;
    let (mut saved, mut busy, mut number) = (Instant::now(), Instant::now(), None);
    while busy.elapsed() < LINGER && session.file("ticker-lock").exists() {
        std::thread::sleep(LOOK_EVERY);
        let is_recent = |time| system.clock.age_of(time).is_none_or(|age| age < ABANDONED_AFTER);
        let Some(turn) = session.open_turn().filter(|_| session.last_call().is_some_and(is_recent))
        else {
            continue;
        };
        busy = Instant::now();
        if number.replace(turn.number) != Some(turn.number) {
            saved = busy;
        } else if saved.elapsed() >= INTERVAL {
            let mut store = Store::at(system, &turn.project);
            store.worktree = Some(turn.worktree);
            if store.policy.is_none() {
                break;
            }
            saved = Instant::now();
            // The end of the turn tries again, and tells the person.
            let _ = save(&store);
        }
    }
    Ok(())
}
