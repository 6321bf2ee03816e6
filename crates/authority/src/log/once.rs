//! Logging a decision once, however often it is taken in, without searching the log.
//!
//! A marker says where in the log the entry is about to go. If the entry is not there, the writer
//! was killed, and the next one logs it.

use std::fs;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use vetogate_sys::FileError;
use vetogate_sys::files::{self, if_present};

use super::chain::{Head, LineCheck};
use super::{Log, LogEntry, Logged, each_line};

impl Log {
    /// Whether this step of this decision has been logged. The caller holds the store's lock.
    pub(crate) fn has(&self, entry: &LogEntry) -> bool {
        let marker = self.marker(entry);
        let offset = fs::read_link(&marker).ok().and_then(|it| it.to_str()?.parse().ok());
        offset.and_then(|offset| self.entry_at(offset)).is_some_and(|it| self.marker(&it) == marker)
    }

    /// Appends an entry that [`Log::has`] will find.
    pub(crate) fn append_marked(&self, entry: &LogEntry) -> Result<(), FileError> {
        self.append_noting(entry, |offset| self.mark(entry, offset)).map(drop)
    }

    /// A link holds the offset, since it takes one system call and no block of the disk.
    pub(crate) fn mark(&self, entry: &LogEntry, offset: u64) -> io::Result<()> {
        let marker = self.marker(entry);
        if_present(fs::remove_file(&marker))?;
        files::in_folder(&marker, || symlink(offset.to_string(), &marker))
    }

    fn marker(&self, entry: &LogEntry) -> PathBuf {
        let decision = entry.decision.map(|id| id.to_string()).unwrap_or_default();
        let signers = files::name_for(entry.actor.as_str());
        self.markers.join(format!("{decision}-{}-{signers}", entry.to.name()))
    }

    fn entry_at(&self, offset: u64) -> Option<LogEntry> {
        let mut log = BufReader::new(files::open(&self.lines).ok()?);
        log.seek(SeekFrom::Start(offset)).ok()?;
        let line = log.split(b'\n').next()?.ok()?;
        Some(serde_json::from_slice::<Logged>(&line).ok()?.entry)
    }

    /// Visits each entry that is about a decision, with its offset. One that does not match its
    /// hash comes without its statement, which may no longer say what was signed.
    pub(crate) fn each_about_a_decision(
        &self,
        mut visit: impl FnMut(u64, LogEntry),
    ) -> Result<(), FileError> {
        let Some(file) = self.open()? else { return Ok(()) };
        let mut offset = 0;
        let read = each_line(file, |line| {
            let text = str::from_utf8(line).ok().filter(|text| text.contains(r#""decision":""#));
            if let Some(Ok(Logged { mut entry, .. })) = text.map(serde_json::from_str) {
                entry.statement.take_if(|_| Head::start().follow(line) == LineCheck::Edited);
                visit(offset, entry);
            }
            offset += line.len() as u64;
            true
        });
        read.map_err(FileError::on("read", &self.lines))
    }
}
