//! From a decision to its record, in the worktree that asked for it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_sign::{Proof, Shown, Verified};
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{FileError, Places, Version};

use super::{Record, Store};
use crate::Charter;

/// Where a request was filed, and which records have come of it. It is kept apart from the
/// request, since a record is published and should hold no path of this machine.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    version: Version,
    root: Option<PathBuf>,
    /// By the id of the decision.
    written: BTreeMap<String, Written>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Written {
    pub file: PathBuf,
    /// What git could not do.
    pub trouble: Option<String>,
}

impl Origin {
    fn path(places: &Places, shown: &Shown) -> PathBuf {
        places.state.join(format!("decisions/origins/{}.json", shown.digest()))
    }

    fn load(places: &Places, shown: &Shown) -> Self {
        // Without it the record goes to the project's main folder.
        load_json(&Self::path(places, shown)).ok().flatten().unwrap_or_default()
    }

    pub fn note(places: &Places, shown: &Shown, root: &Path) -> Result<(), FileError> {
        let origin = Self { root: Some(root.to_owned()), ..Self::load(places, shown) };
        store_json(&Self::path(places, shown), &origin)
    }

    /// The worktree that `shown` was filed in, or else the project's main folder.
    pub fn root(
        places: &Places,
        charter: &Charter,
        shown: &Shown,
    ) -> Result<Option<PathBuf>, FileError> {
        let filed_in = Self::load(places, shown).root.filter(|root| root.exists());
        match filed_in.or_else(|| charter.root.clone()) {
            Some(root) if !root.exists() => {
                let why = "if it has moved, run `vetogate policy accept` in its new place";
                Err(FileError::on("find the project", &root)(io::Error::other(why)))
            }
            root => Ok(root),
        }
    }

    /// The record of a decision on `shown`, if this machine wrote one.
    pub fn written(places: &Places, shown: &Shown, decision: vetogate_sys::Id) -> Option<Written> {
        Self::load(places, shown).written.remove(&decision.to_string())
    }

    /// A sentence on what git could not do with that record.
    pub fn trouble(places: &Places, shown: &Shown, decision: vetogate_sys::Id) -> Option<String> {
        Some(format!("Its record is written; {}", Self::written(places, shown, decision)?.trouble?))
    }

    /// Records an approval or a revocation of a kind that is recorded, once.
    pub fn record(
        places: &Places,
        charter: &Charter,
        shown: &Shown,
        proof: &Proof,
        verified: &Verified,
    ) -> Result<(), FileError> {
        let record = Record::new("", shown, proof, verified);
        if !Record::KINDS.contains(&record.kind())
            || (record.grant().is_none() && !record.is_revocation())
        {
            return Ok(());
        }
        let path = Self::path(places, shown);
        let _lock = files::lock(&path.with_file_name("lock"))?;
        let (mut origin, id) = (Self::load(places, shown), record.claim().id.to_string());
        // Taking back a no approves nothing, and so leaves nothing to record.
        let is_due = !origin.written.contains_key(&id)
            && (!record.is_revocation() || !origin.written.is_empty());
        let root = is_due.then(|| Self::root(places, charter, shown)).transpose()?;
        let Some(root) = root.flatten() else { return Ok(()) };
        let store = Store::of(places, &charter.policy, &root);
        origin.written.insert(id, store.enter(record)?);
        store_json(&path, &origin)
    }
}
