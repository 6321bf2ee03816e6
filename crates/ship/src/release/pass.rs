//! The pass that a running deploy holds. `ship` spends the approval before the deploy starts, so
//! a `require` in the deploy script uses this in its place.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{FileError, Lock, System, Version};

use super::Result;

/// Tells a deploy script's `require` which pass is its own.
pub const PASS_VARIABLE: &str = "VETOGATE_RELEASE";

#[derive(Serialize, Deserialize)]
struct Terms {
    version: Version,
    fingerprint: String,
}

/// Valid until it is dropped, or its process dies.
pub struct Pass {
    folder: TempDir,
    _lock: Lock,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PassUse {
    Valid,
    AlreadyUsed,
    OtherBytes,
}

fn passes(system: &System) -> PathBuf {
    system.state.running_deploys()
}

impl Pass {
    pub fn issue(system: &System, fingerprint: &str) -> Result<Self> {
        let all = passes(system);
        let folder = files::create_folder(&all).and_then(|()| TempDir::with_prefix_in("", &all));
        let folder = folder.map_err(FileError::on("write in", &all))?;
        let _lock = Lock::take(&folder.path().join("lock"))?;
        let terms = Terms { version: Version, fingerprint: fingerprint.to_owned() };
        store_json(&folder.path().join("terms.json"), &terms)?;
        Ok(Self { folder, _lock })
    }

    /// A folder that lasts as long as the pass.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn id(&self) -> &std::ffi::OsStr {
        self.folder().file_name().unwrap_or_default()
    }

    /// Uses a pass once for each purpose, and with none only looks at it. `None` if no deploy is
    /// running with it.
    pub fn punch(
        system: &System,
        id: &str,
        fingerprint: &str,
        purpose: Option<&str>,
    ) -> Result<Option<PassUse>> {
        let folder = passes(system).join(id);
        let is_running = id.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && Lock::is_held(&folder.join("lock"));
        let terms = is_running.then(|| load_json::<Terms>(&folder.join("terms.json")));
        let Some(terms) = terms.transpose()?.flatten() else { return Ok(None) };
        if terms.fingerprint != fingerprint {
            return Ok(Some(PassUse::OtherBytes));
        }
        let Some(hole) = purpose.map(|it| folder.join(it)) else { return Ok(Some(PassUse::Valid)) };
        match File::create_new(&hole) {
            Ok(_) => Ok(Some(PassUse::Valid)),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Ok(Some(PassUse::AlreadyUsed))
            }
            Err(error) => Err(FileError::on("write", &hole)(error).into()),
        }
    }
}
