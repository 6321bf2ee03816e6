//! The texts that a person has let out of the private tier.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_sign::{Kind, Proof, RequestBody, Trust};
use vetogate_sys::{FileError, Id, System, Version, files};

use super::Authority;
use crate::decisions::RecordTerms;
use crate::store::{Decided, Tallies};
use crate::{Permit, ProjectPolicy, RemoteInbox, RemoteState, SyncQuery};

/// The title of the section that holds the text.
pub const DISCLOSED_TEXT: &str = "All that leaves the private tier";

#[derive(Debug, PartialEq)]
pub struct Disclosure {
    pub text: String,
}

/// It outlasts the approval's term, since the text stays released.
#[derive(Serialize, Deserialize)]
struct StoredDisclosure {
    version: Version,
    shown: RequestBody,
    proof: Proof,
}

/// A released text whose approval verifies, and has not been revoked.
struct Released {
    decided: Decided,
    text: String,
    /// Its number in the remote inbox that it was signed in.
    remote: Option<u64>,
}

impl Authority {
    /// Notes the text as released, if `proof` is an approval of `shown` that stands.
    pub fn permit_disclosure(
        &self,
        shown: &RequestBody,
        proof: &Proof,
    ) -> Result<Option<Permit<Disclosure>>, FileError> {
        let Some(text) = text_of(shown) else { return Ok(None) };
        if !self.has_released(shown, proof.decision)? {
            if self.usable_approval(proof.decision, shown)?.is_none() {
                return Ok(None);
            }
            let stored =
                StoredDisclosure { version: Version, shown: shown.clone(), proof: proof.clone() };
            files::store_json(&self.disclosure_file(shown), &stored)?;
        }
        Ok(Some(Permit::new(Disclosure { text: text.to_owned() })))
    }

    /// The released texts whose approval has not been revoked. A damaged one is private again, and
    /// so is one from a remote inbox that does not confirm it now.
    /// With a local inbox this writes nothing, so it works in a sandbox too.
    pub fn disclosures(
        system: &System,
        project: &ProjectPolicy,
        inbox: &dyn RemoteInbox,
    ) -> Result<Vec<Permit<Disclosure>>, FileError> {
        let mut released = all_released(system, &project.trust())?;
        let requests: Vec<_> = released.iter().filter_map(|it| it.remote).collect();
        if !requests.is_empty() && RemoteState::is_remote(system, &project.name) {
            let query =
                SyncQuery { project: project.name.clone(), session: None, content: None, requests };
            let confirmed = inbox.sync(&query).unwrap_or_default();
            released = all_released(system, &project.trust())?;
            released
                .retain(|it| it.remote.is_none() || confirmed.contains(&it.decided.decision.id));
        }
        Ok(released.into_iter().map(|it| Permit::new(Disclosure { text: it.text })).collect())
    }

    /// Whether the text of `shown` is out of the private tier by this decision.
    pub(super) fn has_released(&self, shown: &RequestBody, id: Id) -> Result<bool, FileError> {
        if text_of(shown).is_none() || self.home.is_none() {
            return Ok(false);
        }
        let found = released(&self.store.system, &self.trust, &self.disclosure_file(shown))?;
        Ok(found.is_some_and(|it| it.decided.decision.id == id))
    }

    pub(super) fn released_texts(&self) -> Result<Vec<Decided>, FileError> {
        let released = all_released(&self.store.system, &self.trust)?;
        Ok(released.into_iter().map(|it| it.decided).collect())
    }

    fn disclosure_file(&self, shown: &RequestBody) -> PathBuf {
        let folder = self.store.system.state.disclosures(&self.trust.project);
        folder.join(format!("{}.json", shown.content.digest()))
    }
}

fn all_released(system: &System, trust: &Trust) -> Result<Vec<Released>, FileError> {
    let files = files::children(&system.state.disclosures(&trust.project))?;
    files.iter().filter_map(|file| released(system, trust, file).transpose()).collect()
}

fn released(system: &System, trust: &Trust, file: &Path) -> Result<Option<Released>, FileError> {
    if let Ok(Some(StoredDisclosure { shown, proof, .. })) = files::load_json(file)
        && let Ok(verified) = trust.verify_for(&proof, &shown)
        && verified.decision().outcome.is_approval()
        && let tally = Tallies::new(system).get(proof.decision)?
        && !tally.revoked
    {
        let decided = Decided::of(&verified, &shown.consequence);
        return Ok(text_of(&shown).map(|text| Released {
            decided,
            text: text.to_owned(),
            remote: tally.remote,
        }));
    }
    Ok(None)
}

fn text_of(shown: &RequestBody) -> Option<&str> {
    RecordTerms::of(shown)
        .section(DISCLOSED_TEXT)
        .filter(|_| shown.content.kind() == Kind::Disclosure)
}
