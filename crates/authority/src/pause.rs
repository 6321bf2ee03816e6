//! The stop button. Anyone may press it; only a signature on this very pause releases it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{FileError, Id, Lock, System, Version};

use crate::{Log, LogEntry};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    version: Version,
    pub id: Id,
    pub time: Timestamp,
    pub actor: String,
}

impl Pause {
    fn path(system: &System) -> PathBuf {
        system.state.pause().path().to_owned()
    }

    /// One system call, since every tool call asks. Whatever is at the path counts.
    pub fn is_on(system: &System) -> bool {
        let absent = [ErrorKind::NotFound, ErrorKind::NotADirectory];
        !fs::symlink_metadata(Self::path(system)).is_err_and(|error| absent.contains(&error.kind()))
    }

    /// A damaged file still pauses. [`Pause::begin`] replaces it with one that can be ended.
    pub fn current(system: &System) -> Result<Option<Self>, FileError> {
        load_json(&Self::path(system))
    }

    /// Pauses every agent, unless they are paused already. They may stop even if this fails.
    pub fn begin(system: &System, actor: &str) -> Result<Self, FileError> {
        let path = Self::path(system);
        let _lock = Lock::take(&path.with_extension("lock"))?;
        if let Ok(Some(pause)) = Self::current(system) {
            return Ok(pause);
        }
        let id = Id::random().map_err(io::Error::other).map_err(FileError::on("write", &path))?;
        let pause = Self { version: Version, id, time: system.now(), actor: actor.to_owned() };
        // An empty file pauses too, and needs no space on a full disk.
        let _ = files::open_private(&path, fs::File::options().append(true));
        store_json(&path, &pause)?;
        Log::new(system).append(&LogEntry::switched("pause", true, actor))?;
        Ok(pause)
    }

    /// Ends the pause with this id, and no later one. The caller has verified that it may.
    pub fn end(system: &System, id: Id, actor: &str) -> Result<(), FileError> {
        let path = Self::path(system);
        let _lock = Lock::take(&path.with_extension("lock"))?;
        if Self::current(system)?.is_none_or(|pause| pause.id != id) {
            return Ok(());
        }
        Log::new(system).append(&LogEntry::switched("pause", false, actor))?;
        files::remove(&path)
    }
}
