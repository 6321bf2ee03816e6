//! The texts that a person has let out of the private tier.

use serde::{Deserialize, Serialize};
use vetogate_sign::{Kind, Proof, RequestBody};
use vetogate_sys::{FileError, System, Version, files};

use super::Authority;
use crate::decisions::RecordTerms;
use crate::store::Tallies;
use crate::{Permit, ProjectPolicy};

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

impl Authority {
    /// Notes the text as released, if `proof` is an approval of `shown` that stands.
    pub fn permit_disclosure(
        &self,
        shown: &RequestBody,
        proof: &Proof,
    ) -> Result<Option<Permit<Disclosure>>, FileError> {
        let Some((text, approval)) = text_of(shown).zip(self.approval(proof.decision)?) else {
            return Ok(None);
        };
        if approval.verified.grant_for(shown, self.store.system.now()).is_err()
            || !self.is_usable(&approval)?
        {
            return Ok(None);
        }
        let folder = self.store.system.state.disclosures(&self.trust.project);
        let stored =
            StoredDisclosure { version: Version, shown: shown.clone(), proof: proof.clone() };
        files::store_json(&folder.join(format!("{}.json", shown.content.digest())), &stored)?;
        Ok(Some(Permit::new(Disclosure { text: text.to_owned() })))
    }

    /// The released texts whose approval has not been revoked. A damaged one is private again.
    /// This writes nothing, so it works in a sandbox too.
    pub fn disclosures(
        system: &System,
        project: &ProjectPolicy,
    ) -> Result<Vec<Permit<Disclosure>>, FileError> {
        let (trust, mut released) = (project.trust(), Vec::new());
        for file in files::children(&system.state.disclosures(&project.name))? {
            if let Ok(Some(StoredDisclosure { shown, proof, .. })) = files::load_json(&file)
                && let Ok(verified) = trust.verify_for(&proof, &shown)
                && verified.decision().outcome.is_approval()
                && !Tallies::new(system).get(proof.decision)?.revoked
            {
                released.extend(
                    text_of(&shown).map(|text| Permit::new(Disclosure { text: text.to_owned() })),
                );
            }
        }
        Ok(released)
    }
}

fn text_of(shown: &RequestBody) -> Option<&str> {
    RecordTerms::of(shown)
        .section(DISCLOSED_TEXT)
        .filter(|_| shown.content.kind() == Kind::Disclosure)
}
