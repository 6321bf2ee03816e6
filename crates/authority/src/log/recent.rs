//! Finding what the log says about some decisions, without reading all of it.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};

use jiff::Timestamp;
use serde::Deserialize;
use vetogate_sys::files::{self, if_present};
use vetogate_sys::{FileError, Id};

use super::{Log, LogEntry, Logged, each_line};

/// The search for a time stops when it has come this close.
const NEAR_BYTES: u64 = 16 << 10;

impl Log {
    /// The entries about each of these decisions, from about `since` on.
    pub(crate) fn about(
        &self,
        decisions: impl IntoIterator<Item = Id>,
        since: Timestamp,
    ) -> Result<HashMap<Id, Vec<LogEntry>>, FileError> {
        let ids: HashSet<_> = decisions.into_iter().map(|id| id.to_string()).collect();
        let mentions = |line: &&str| {
            let mut after_keys = line.split(r#""decision":""#).skip(1);
            after_keys.any(|rest| rest.split('"').next().is_some_and(|id| ids.contains(id)))
        };
        let read = || {
            let mut entries = HashMap::<_, Vec<_>>::new();
            let Some(mut file) = if_present(files::open(&self.lines))? else { return Ok(entries) };
            let start = offset_before(&file, since)?;
            file.seek(SeekFrom::Start(start))?;
            each_line(&file, |line| {
                if let Some(line) = str::from_utf8(line).ok().filter(mentions)
                    && let Ok(Logged { entry, .. }) = serde_json::from_str(line)
                    && let Some(decision) = entry.decision
                {
                    entries.entry(decision).or_default().push(entry);
                }
                true
            })?;
            io::Result::Ok(entries)
        };
        read().map_err(FileError::on("read", &self.lines))
    }
}

/// A place at or before the first entry of `time`, by bisection.
fn offset_before(file: &File, time: Timestamp) -> io::Result<u64> {
    #[derive(Deserialize)]
    struct Timed {
        time: Timestamp,
    }
    let (mut early, mut late) = (0, file.metadata()?.len());
    while late - early > NEAR_BYTES {
        let middle = early.midpoint(late);
        let mut reader = BufReader::new(file);
        reader.seek(SeekFrom::Start(middle))?;
        let line = reader.split(b'\n').nth(1).transpose()?.unwrap_or_default();
        match serde_json::from_slice::<Timed>(&line) {
            Ok(next) if next.time < time => early = middle,
            _ => late = middle,
        }
    }
    Ok(early)
}
