//! One session's entries in the log, found without reading what came before it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use memchr::memmem::Finder;
use vetogate_authority::{Checkpoint, Log, Logged};

const BLOCK_BYTES: usize = 64 << 10;
/// The clock may have been set back by this much.
const SLACK: Duration = Duration::from_hours(24);

/// Oldest first. With them come the decisions on its requests, which another session may have filed.
pub fn of_session(log: &Log, id: &str, started: Timestamp) -> Result<Vec<Logged>> {
    let Some(file) = log.open()? else { return Ok(Vec::new()) };
    read(&file, id, started.checked_sub(SLACK).unwrap_or(started)).context("cannot read the log")
}

fn read(file: &File, id: &str, since: Timestamp) -> io::Result<Vec<Logged>> {
    let mut reader = BufReader::with_capacity(BLOCK_BYTES, file);
    seek_before(&mut reader, since)?;
    // Only a line that holds one of these is parsed.
    let quoted = serde_json::to_string(id)?;
    let (session, inbox) = (Finder::new(&quoted), Finder::new(r#""gate":"inbox""#));
    let (mut found, mut requests, mut line) = (Vec::new(), BTreeSet::new(), Vec::new());
    while reader.read_until(b'\n', &mut line)? > 0 {
        if (session.find(&line).is_some() || !requests.is_empty() && inbox.find(&line).is_some())
            && let Ok(logged) = serde_json::from_slice::<Logged>(&line)
        {
            let entry = &logged.entry;
            let request = entry.request.map(|number| (number, entry.project.clone()));
            let is_decision = entry.gate == Checkpoint::Inbox
                && request.as_ref().is_some_and(|it| requests.contains(it));
            if logged.time >= since && (entry.session.as_deref() == Some(id) || is_decision) {
                requests.extend(request);
                found.push(logged);
            }
        }
        line.clear();
    }
    Ok(found)
}

/// Steps back from the end, twice as far each time, until it meets an entry that is older.
fn seek_before(reader: &mut BufReader<&File>, time: Timestamp) -> io::Result<()> {
    let (length, mut back) = (reader.get_ref().metadata()?.len(), BLOCK_BYTES as u64);
    while back < length {
        reader.seek(SeekFrom::Start(length - back))?;
        reader.skip_until(b'\n')?;
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line)?;
        if serde_json::from_slice::<Logged>(&line).is_ok_and(|it| it.time < time) {
            return Ok(());
        }
        back = back.saturating_mul(2);
    }
    reader.rewind()
}
