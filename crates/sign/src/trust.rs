//! Who may decide what.

use crate::{BadSignature, Kind, PublicKey, Quorum, Signed};

/// One key of a person. Entries with the same name are one person.
#[derive(Debug, Clone, PartialEq)]
pub struct Signer {
    pub name: String,
    pub key: PublicKey,
    /// The kinds of request that this key may decide; `None` is all.
    pub kinds: Option<Vec<Kind>>,
}

impl Signer {
    pub fn may_sign(&self, kind: Kind) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind))
    }
}

/// A project and its signers. Both must come from the accepted policy.
#[derive(Debug, Clone)]
pub struct Trust {
    pub project: String,
    pub signers: Vec<Signer>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Signature(#[from] BadSignature),
    #[error("no signed statement holds this decision")]
    Unsigned,
    #[error("the key that signed is not a signer in the accepted policy")]
    Unlisted,
    #[error("{0:?} and {1:?} are listed with the same key, so it stands for neither")]
    SharedKey(String, String),
    #[error("{name:?} may not decide {kind} requests")]
    Kind { name: String, kind: Kind },
    #[error("the decision is for another project, {0:?}")]
    OtherProject(String),
    #[error("the decision is about something other than this request")]
    NotAsShown,
    #[error("the approval needs {0}")]
    Quorum(Quorum),
}

impl Trust {
    /// The name of the person who signed, provided that they may decide requests of this kind.
    pub fn signer_of(&self, signed: &Signed, kind: Kind) -> Result<&str, Refusal> {
        let signer = self.listing_of(signed)?;
        let (name, fingerprint) = (&signer.name, signer.key.fingerprint());
        let mut allowed = false;
        for entry in self.signers.iter().filter(|entry| entry.key.fingerprint() == fingerprint) {
            if entry.name != *name {
                return Err(Refusal::SharedKey(name.clone(), entry.name.clone()));
            }
            allowed |= entry.key == signer.key && entry.may_sign(kind);
        }
        if allowed { Ok(name) } else { Err(Refusal::Kind { name: name.clone(), kind }) }
    }

    fn listing_of(&self, signed: &Signed) -> Result<&Signer, Refusal> {
        let mut refusal = Refusal::Unlisted;
        for signer in &self.signers {
            match signed.is_by(&signer.key) {
                Ok(true) => return Ok(signer),
                Ok(false) => {}
                // One passkey may be listed for several origins.
                Err(error) => refusal = error.into(),
            }
        }
        Err(refusal)
    }
}
