//! The log: one JSON line for each stop and decision, each chained to the one before by a hash.

mod audit;
mod chain;
mod entry;
mod filter;
mod once;
mod signed;
#[cfg(test)]
mod tests;
mod whole;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use vetogate_sys::files::{self, if_present, open_private};
use vetogate_sys::{Clock, FileError, System, lock};

use crate::statements::Statements;
pub use audit::{LogAudit, LogFault};
use chain::Head;
use entry::VERSION;
pub use entry::{Checkpoint, LogEntry, LogStatus, Logged, person};
pub use filter::LogFilter;
pub use signed::{StatementAudit, Unproven};
pub use whole::{EntrySummary, LogLine};

/// The head is padded to this size, so that one write replaces all of it.
const HEAD_BYTES: usize = 192;

#[derive(Debug, Clone)]
pub struct Log {
    lines: PathBuf,
    head: PathBuf,
    /// The folder that says where each decision was logged.
    markers: PathBuf,
    statements: Statements,
    clock: Clock,
}

impl Log {
    pub fn new(system: &System) -> Self {
        let (state, clock) = (&system.state, system.clock.clone());
        Self {
            lines: state.log(),
            head: state.log_head(),
            markers: state.grants().join("logged"),
            statements: Statements::new(system),
            clock,
        }
    }

    /// Adds an entry, with its secrets masked, and returns its number. All but the hook's own
    /// entries are on the disk by then.
    pub fn append(&self, entry: &LogEntry) -> Result<u64, FileError> {
        self.append_noting(entry, |_| Ok(()))
    }

    /// `note` is told the entry's offset just before it is written.
    fn append_noting(
        &self,
        entry: &LogEntry,
        note: impl FnOnce(u64) -> io::Result<()>,
    ) -> Result<u64, FileError> {
        self.append_masked(self.withhold_secrets(entry.clone().masked())?, note)
            .map_err(FileError::on("write the log", &self.lines))
    }

    fn append_masked(
        &self,
        entry: LogEntry,
        note: impl FnOnce(u64) -> io::Result<()>,
    ) -> io::Result<u64> {
        let mut file = open_private(&self.lines, File::options().read(true).append(true))?;
        lock::exclusive(&file)?;
        let head_file = open_private(&self.head, File::options().write(true))?;
        let store = |head: &Head| {
            let text = format!("{:1$}\n", serde_json::to_string(head)?, HEAD_BYTES - 1);
            head_file.write_all_at(text.as_bytes(), 0)
        };
        let size = file.metadata()?.len();
        let mut head = match self.read_head()? {
            Some(head) => head,
            None if size == 0 => store(&Head::start()).map(|()| Head::start())?,
            // Nothing vouches for the old end now. The next entry names no earlier hash, so that
            // the break stays in sight.
            None => Head { bytes: size, ..Head::start() },
        };
        // A writer that was killed leaves lines past the head. A log that was cut short is
        // continued from the head all the same, so that the gap stays in sight too.
        file.seek(SeekFrom::Start(head.bytes))?;
        each_line(&file, |line| {
            head.follow(line);
            true
        })?;
        let line_break = if ends_mid_line(&file, size)? { "\n" } else { "" };
        head.bytes = size + line_break.len() as u64;

        let durable = entry.gate != Checkpoint::Hook;
        let (number, previous) = (head.number.saturating_add(1), head.hash.clone());
        let logged = Logged { version: VERSION, number, time: self.clock.now(), entry, previous };
        let line = chain::line_of(&logged)?;
        note(head.bytes)?;
        file.write_all([line_break, &line].concat().as_bytes())?;
        if durable {
            file.sync_data()?;
        }
        head.follow(line.as_bytes());
        store(&head)?;
        if durable {
            head_file.sync_data()?;
        }
        Ok(number)
    }

    fn read_head(&self) -> io::Result<Option<Head>> {
        let bytes = if_present(files::read(&self.head, HEAD_BYTES))?;
        bytes.as_deref().map(files::refuse_later_format).transpose()?;
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    /// The file of lines, for reading. `None` while nothing has been logged.
    pub fn open(&self) -> Result<Option<File>, FileError> {
        let file = self.read_head().and_then(|_| if_present(files::open(&self.lines)));
        file.map_err(FileError::on("read", &self.lines))
    }

    /// The entries, oldest first, read as they are asked for. Lines that are not entries are
    /// left to [`Log::verify`].
    pub fn entries(&self) -> Result<impl Iterator<Item = Result<Logged, FileError>>, FileError> {
        let failed = FileError::on("read", &self.lines);
        let file = self.open()?;
        let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        Ok(lines.filter_map(move |line| match line {
            Ok(line) => serde_json::from_slice(&line).ok().map(Ok),
            Err(error) => Some(Err(failed(error))),
        }))
    }
}

/// Hands each line, with its line break, to `visit` for as long as that returns true.
fn each_line(source: impl Read, mut visit: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
    let mut reader = BufReader::new(source);
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line)? > 0 && visit(&line) {
        line.clear();
    }
    Ok(())
}

fn ends_mid_line(file: &File, size: u64) -> io::Result<bool> {
    let Some(last) = size.checked_sub(1) else { return Ok(false) };
    let mut byte = [0];
    file.read_exact_at(&mut byte, last)?;
    Ok(byte != *b"\n")
}
