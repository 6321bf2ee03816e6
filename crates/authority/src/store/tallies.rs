//! What has happened to each decision. It is counted by the decision's id, so a copy of a signed
//! approval, or a server that sends it again, adds no use.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use vetogate_sign::Decision;
use vetogate_sys::{Digest, FileError, Id, Lock, Merge, Mirrored, System, Version, files};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tally {
    version: Version,
    pub uses: u32,
    /// It was revoked, or a later plan took its place.
    pub revoked: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub superseded: bool,
    /// What it covered had changed when it came to be used, which ended it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub misfit: bool,
    /// The request that the revocation was signed for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    revoked_for: Option<Digest>,
    /// Its request's number, if it was decided in a remote inbox, where it can also be revoked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remote: Option<u64>,
}

impl Tally {
    pub fn revoke(&mut self, revocation: &Decision) {
        self.revoked = true;
        self.revoked_for = Some(request_of(revocation));
    }

    /// Taking back a no opens something, so only a signer of that very request can do it.
    pub fn lifts(&self, veto: &Decision) -> bool {
        self.revoked_for == Some(request_of(veto))
    }
}

fn request_of(Decision { project, kind, shown, .. }: &Decision) -> Digest {
    Digest::of(format!("{shown} {kind} {project}"))
}

impl Merge for Tally {
    fn merge(self, other: Self) -> Self {
        Self {
            version: Version,
            uses: self.uses.max(other.uses),
            revoked: self.revoked || other.revoked,
            superseded: self.superseded || other.superseded,
            misfit: self.misfit || other.misfit,
            revoked_for: self.revoked_for.or(other.revoked_for),
            remote: self.remote.or(other.remote),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Tallies {
    folder: Mirrored,
    lock: PathBuf,
}

impl Tallies {
    pub fn new(system: &System) -> Self {
        Self { folder: system.state.tallies(), lock: system.state.grants().join("lock") }
    }

    pub fn lock(&self) -> Result<Lock, FileError> {
        Lock::take(&self.lock)
    }

    /// With both copies damaged it counts as revoked, which ends a yes and lifts no veto.
    pub fn get(&self, decision: Id) -> Result<Tally, FileError> {
        match self.file(decision).load() {
            Ok(tally) => Ok(tally.unwrap_or_default()),
            Err(error) if error.is_later_format() => Err(error),
            Err(_) => Ok(Tally { revoked: true, ..Tally::default() }),
        }
    }

    /// The caller holds the lock.
    pub fn update(&self, decision: Id, change: impl FnOnce(&mut Tally)) -> Result<(), FileError> {
        let before = self.get(decision)?;
        let mut after = before.clone();
        change(&mut after);
        if after == before { Ok(()) } else { self.file(decision).store(&after) }
    }

    /// Whether a sound tally says "revoked" without naming the request, as version 0.2.0 wrote it.
    pub fn is_revoked_unnamed(&self, decision: Id) -> bool {
        let tally = self.file(decision).load::<Tally>();
        tally.is_ok_and(|it| it.is_some_and(|it| it.revoked && it.revoked_for.is_none()))
    }

    /// Gives each revocation its second copy. Any other tally gets one when it is next read.
    pub fn mirror_revoked(&self) -> Result<(), FileError> {
        for file in self.folder.children()? {
            let first = files::load_json::<Tally>(file.path());
            if first.is_ok_and(|it| it.is_some_and(|it| it.revoked)) {
                file.load::<Tally>()?;
            }
        }
        Ok(())
    }

    fn file(&self, decision: Id) -> Mirrored {
        self.folder.join(format!("{decision}.json"))
    }
}
