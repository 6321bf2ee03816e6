//! Finding what the log says about one decision, without reading all of it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};

use jiff::Timestamp;
use serde::Deserialize;
use vetogate_sign::Id;

use super::{Log, LogEntry, Logged, each_line};
use crate::FileError;
use crate::files::if_present;

/// The search for a time stops when it has come this close.
const NEAR_BYTES: u64 = 16 << 10;

impl Log {
    /// The entries about a decision, from about `since` on.
    pub(crate) fn about(&self, decision: Id, since: Timestamp) -> Result<Vec<LogEntry>, FileError> {
        let read = || {
            let mut entries = Vec::new();
            let Some(mut file) = if_present(File::open(&self.lines))? else { return Ok(entries) };
            let start = offset_before(&file, since)?;
            file.seek(SeekFrom::Start(start))?;
            let id = decision.to_string();
            each_line(&file, |line| {
                let mention = str::from_utf8(line).ok().filter(|line| line.contains(&id));
                let logged = mention.and_then(|line| serde_json::from_str::<Logged>(line).ok());
                entries
                    .extend(logged.map(|it| it.entry).filter(|it| it.decision == Some(decision)));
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
