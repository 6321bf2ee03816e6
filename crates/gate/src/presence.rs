//! Whether a person is taking requests in an inbox, so that a call should wait for them there.

use std::path::PathBuf;

use vetogate_authority::{Log, LogEntry};
use vetogate_sys::files::{self, store_json};
use vetogate_sys::{FileError, Id, Lock, System, Version};

#[derive(Debug, Clone, Copy)]
pub struct Presence<'a> {
    system: &'a System,
}

/// The inbox counts as open while this lives. The system ends the lock if its process is killed.
#[derive(Debug)]
pub struct InboxLock {
    path: PathBuf,
    _held: Lock,
}

impl Drop for InboxLock {
    fn drop(&mut self) {
        let _ = files::remove(&self.path);
    }
}

impl<'a> Presence<'a> {
    pub fn new(system: &'a System) -> Self {
        Self { system }
    }

    pub fn takes_requests(self) -> bool {
        self.is_away() || self.inbox_is_open()
    }

    fn inboxes(self) -> PathBuf {
        self.system.state.inboxes()
    }

    /// Each inbox locks a file of its own, so that hooks which look at once see only inboxes.
    pub fn open_inbox(self) -> Result<InboxLock, FileError> {
        let folder = self.inboxes();
        let id =
            Id::random().map_err(std::io::Error::other).map_err(FileError::on("lock", &folder))?;
        let path = folder.join(id.to_string());
        Ok(InboxLock { _held: Lock::take(&path)?, path })
    }

    pub fn inbox_is_open(self) -> bool {
        let locks = files::children(&self.inboxes()).unwrap_or_default();
        locks.iter().any(|path| Lock::is_held(path))
    }

    fn away(self) -> PathBuf {
        self.system.state.away()
    }

    pub fn is_away(self) -> bool {
        self.away().exists()
    }

    pub fn set_away(self, away: bool, actor: &str) -> Result<(), FileError> {
        if away == self.is_away() {
            return Ok(());
        }
        Log::new(self.system).append(&LogEntry::switched("away", away, actor))?;
        match away {
            true => store_json(&self.away(), &serde_json::json!({ "version": Version })),
            false => files::remove(&self.away()),
        }
    }
}
