//! From a decision to its record, in the worktree that asked for it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_sign::{Proof, RequestBody, Verified};
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{FileError, Lock, System, Version};

use super::store::MOST_BYTES;
use super::{Record, RecordStore, SIGNATURE, WrittenRecord};
use crate::ProjectPolicy;

/// Where a request was filed, and which records have come of it. It is kept apart from the
/// request, since a record is published and should hold no path of this machine.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct RecordOrigin {
    version: Version,
    root: Option<PathBuf>,
    /// By the id of the decision.
    written: BTreeMap<String, WrittenRecord>,
}

impl RecordOrigin {
    fn path(system: &System, shown: &RequestBody) -> PathBuf {
        system.state.decisions().join(format!("origins/{}.json", shown.digest()))
    }

    fn load(system: &System, shown: &RequestBody) -> Self {
        // Without it the record goes to the project's main folder.
        load_json(&Self::path(system, shown)).ok().flatten().unwrap_or_default()
    }

    pub fn note(system: &System, shown: &RequestBody, root: &Path) -> Result<(), FileError> {
        let origin = Self { root: Some(root.to_owned()), ..Self::load(system, shown) };
        store_json(&Self::path(system, shown), &origin)
    }

    /// The worktree that `shown` was filed in, or else the project's main folder.
    pub fn root(
        system: &System,
        project: &ProjectPolicy,
        shown: &RequestBody,
    ) -> Result<Option<PathBuf>, FileError> {
        let filed_in = Self::load(system, shown).root.filter(|root| root.exists());
        match filed_in.or_else(|| project.root.clone()) {
            Some(root) if !root.exists() => {
                let why = "if it has moved, run `vetogate policy accept` in its new place";
                Err(FileError::on("find the project", &root)(io::Error::other(why)))
            }
            root => Ok(root),
        }
    }

    /// The record of a decision on `shown`, if this machine wrote one.
    pub fn written(
        system: &System,
        shown: &RequestBody,
        decision: vetogate_sys::Id,
    ) -> Option<WrittenRecord> {
        Self::load(system, shown).written.remove(&decision.to_string())
    }

    /// Whether the record that this machine wrote for a decision is still there, unedited.
    pub(crate) fn has_intact_record(
        system: &System,
        shown: &RequestBody,
        decision: vetogate_sys::Id,
    ) -> bool {
        let read = |WrittenRecord { file, .. }| {
            let name = file.file_stem()?.to_str()?;
            let signature = file.with_file_name(format!("{name}{SIGNATURE}"));
            let [page, signature] = [&file, &signature].map(|it| files::read(it, MOST_BYTES).ok());
            Record::parse(name, &page?, &signature?)
        };
        let record = Self::written(system, shown, decision).and_then(read);
        record.is_some_and(|record| record.is_intact && record.claim().id == decision)
    }

    /// A sentence on what git could not do with that record.
    pub fn trouble(
        system: &System,
        shown: &RequestBody,
        decision: vetogate_sys::Id,
    ) -> Option<String> {
        Some(format!("Its record is written; {}", Self::written(system, shown, decision)?.trouble?))
    }

    /// Records an approval or a revocation of a kind that is recorded, once.
    pub fn record(
        system: &System,
        project: &ProjectPolicy,
        shown: &RequestBody,
        proof: &Proof,
        verified: &Verified,
    ) -> Result<(), FileError> {
        let record = Record::new("", shown, proof, verified);
        if !record.kind().rules().is_recorded
            || (record.grant().is_none() && !record.is_revocation())
        {
            return Ok(());
        }
        let path = Self::path(system, shown);
        let _lock = Lock::take_within(&path.with_file_name("lock"), Duration::from_mins(1))?;
        let (mut origin, id) = (Self::load(system, shown), record.claim().id.to_string());
        let is_due = !origin.written.contains_key(&id);
        let root = is_due.then(|| Self::root(system, project, shown)).transpose()?;
        let Some(root) = root.flatten() else { return Ok(()) };
        let store = RecordStore::of(system, &project.policy, &root);
        // Revoking a refusal ends no record, so it gets none. This note may have been lost, so
        // the folder has the last word on that.
        if record.is_revocation() && origin.written.is_empty() {
            let (all, revoked) = (store.read()?, record.closes());
            if !all.records().iter().any(|it| revoked.contains(&it.claim().id)) {
                return Ok(());
            }
        }
        origin.written.insert(id, store.enter(record)?);
        store_json(&path, &origin)
    }
}
