//! A write-ahead note of the requests that are being decided, for recovery after a crash. It holds
//! only their numbers, so a forged one approves nothing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_queue::Location;
use vetogate_sys::files::{self, load_if_sound, store_json};
use vetogate_sys::{Digest, FileError, Id, Lock, System, Version};

use crate::Result;

#[derive(Serialize, Deserialize)]
struct IntentNote {
    version: Version,
    requests: Vec<u64>,
}

pub struct DecisionIntent {
    pub requests: Vec<u64>,
    path: PathBuf,
    /// Held until the process that is deciding them finishes or dies.
    _lock: Lock,
}

pub fn folder(system: &System, location: &Location) -> PathBuf {
    let queue = match location {
        Location::Sqlite(_) => "sqlite".to_owned(),
        Location::Postgres(address) => Digest::of(address).to_string(),
    };
    system.state.deciding().join(queue)
}

impl DecisionIntent {
    pub fn note(folder: &Path, requests: Vec<u64>) -> Result<Self> {
        let path = folder
            .join(format!("{}.json", Id::random().map_err(FileError::on("write in", folder))?));
        let _lock = Lock::take(&path.with_extension("lock"))?;
        store_json(&path, &IntentNote { version: Version, requests: requests.clone() })?;
        Ok(Self { requests, path, _lock })
    }

    pub fn fulfil(self) -> Result<()> {
        files::remove(&self.path)?;
        Ok(files::remove(&self.path.with_extension("lock"))?)
    }
}

/// The notes whose process died before it had finished.
pub fn abandoned(folder: &Path) -> Result<Vec<DecisionIntent>, FileError> {
    let take = |path: PathBuf| {
        path.extension().filter(|extension| *extension == "json")?;
        let _lock = Lock::take_within(&path.with_extension("lock"), Duration::ZERO).ok()?;
        let note = load_if_sound::<IntentNote>(&path).transpose()?;
        Some(note.map(|note| DecisionIntent { requests: note.requests, path, _lock }))
    };
    files::children(folder)?.into_iter().filter_map(take).collect()
}
