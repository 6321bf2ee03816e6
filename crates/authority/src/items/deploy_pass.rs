//! The pass that a running deploy holds. `ship` uses up the approval before the deploy starts, so a
//! `require` in the deploy script redeems this in its place.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{FileError, Lock, System, Version};

use super::ApprovedRelease;
use crate::Permit;

/// Tells a deploy script's `require` which pass is its own.
pub const PASS_VARIABLE: &str = "VETOGATE_RELEASE";

#[derive(Serialize, Deserialize)]
struct StoredPass {
    version: Version,
    request: u64,
    fingerprint: String,
}

/// Valid until it is dropped, or its process dies.
pub struct DeployPass {
    folder: TempDir,
    _lock: Lock,
}

#[derive(Debug, thiserror::Error)]
pub enum PassRefusal {
    #[error("no deploy is running with this pass")]
    NotRunning,
    #[error("this release has been let through once already")]
    AlreadyUsed,
    #[error("this is not the copy that was signed: publish $VETOGATE_ARTIFACT")]
    OtherBytes,
    #[error(transparent)]
    File(#[from] FileError),
}

impl DeployPass {
    pub fn issue(system: &System, permit: Permit<ApprovedRelease>) -> Result<Self, FileError> {
        let all = system.state.running_deploys();
        let folder = files::create_folder(&all).and_then(|()| TempDir::with_prefix_in("", &all));
        let folder = folder.map_err(FileError::on("write in", &all))?;
        let _lock = Lock::take(&folder.path().join("lock"))?;
        let (request, fingerprint) = (permit.request, permit.fingerprint.clone());
        store_json(
            &folder.path().join("terms.json"),
            &StoredPass { version: Version, request, fingerprint },
        )?;
        Ok(Self { folder, _lock })
    }

    /// A folder that lasts as long as the pass.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn id(&self) -> &std::ffi::OsStr {
        self.folder().file_name().unwrap_or_default()
    }

    /// Fails unless a running deploy holds this pass for these bytes. It uses nothing up.
    pub fn check(
        system: &System,
        id: &str,
        fingerprint: &str,
    ) -> Result<ApprovedRelease, PassRefusal> {
        let folder = system.state.running_deploys().join(id);
        if !id.bytes().all(|byte| byte.is_ascii_alphanumeric())
            || !Lock::is_held(&folder.join("lock"))
        {
            return Err(PassRefusal::NotRunning);
        }
        let pass: StoredPass =
            load_json(&folder.join("terms.json"))?.ok_or(PassRefusal::NotRunning)?;
        let release = ApprovedRelease { request: pass.request, fingerprint: pass.fingerprint };
        (release.fingerprint == fingerprint).then_some(release).ok_or(PassRefusal::OtherBytes)
    }

    /// A pass can be redeemed once to publish, and once to send.
    pub fn redeem(
        system: &System,
        id: &str,
        fingerprint: &str,
        to_send: bool,
    ) -> Result<Permit<ApprovedRelease>, PassRefusal> {
        let release = Self::check(system, id, fingerprint)?;
        let purpose = if to_send { "sent" } else { "published" };
        let used = system.state.running_deploys().join(id).join(purpose);
        match File::create_new(&used) {
            Ok(_) => Ok(Permit::new(release)),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(PassRefusal::AlreadyUsed),
            Err(error) => Err(FileError::on("write", &used)(error).into()),
        }
    }
}
