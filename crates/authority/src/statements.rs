//! Signed statements that are kept apart, and referred to by digest.
//!
//! One statement can sign 256 decisions. Stored with each of them, it would take 256 times the room.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vetogate_sign::{Proof, Signed};
use vetogate_sys::files::{load_json, store_json};
use vetogate_sys::{Digest, FileError, Id, System, Version};
use vetogate_text::{mask, may_hold_password};

const MOST_CACHED: usize = 128;

/// A proof as a grant or an entry of the log holds it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum StoredProof {
    Whole(Proof),
    /// It holds a secret, and would not verify if that were masked.
    Withheld {
        withheld: Digest,
    },
    /// Its statements also sign other decisions.
    Shared {
        version: Version,
        decision: Id,
        shared: Vec<Digest>,
    },
}

#[derive(Debug, Clone)]
pub(crate) struct Statements {
    folder: PathBuf,
    cache: Arc<Mutex<HashMap<Digest, CachedStatement>>>,
}

/// With whether it holds a secret, once that has been worked out.
type CachedStatement = (Signed, Option<bool>);

impl Statements {
    pub fn new(system: &System) -> Self {
        Self { folder: system.state.statements(), cache: Arc::default() }
    }

    /// The proof, with statements that hold several decisions stored apart.
    pub fn share(&self, proof: &Proof) -> Result<StoredProof, FileError> {
        if proof.signed.iter().all(|signed| signed.statement.claims().len() == 1) {
            return Ok(StoredProof::Whole(proof.clone()));
        }
        let shared = proof.signed.iter().map(|signed| self.put(&json!(signed)));
        let shared = shared.collect::<Result<_, _>>()?;
        Ok(StoredProof::Shared { version: Version, decision: proof.decision, shared })
    }

    /// Stores a whole proof apart if it holds a secret.
    pub fn withhold(&self, stored: StoredProof) -> Result<StoredProof, FileError> {
        match &stored {
            StoredProof::Whole(proof) if proof.signed.iter().any(holds_secret) => {
                Ok(StoredProof::Withheld { withheld: self.put(&json!(proof))? })
            }
            _ => Ok(stored),
        }
    }

    pub fn load(&self, stored: &StoredProof) -> Result<Proof, FileError> {
        match stored {
            StoredProof::Whole(proof) => Ok(proof.clone()),
            StoredProof::Withheld { withheld } => self.get(*withheld),
            StoredProof::Shared { decision, shared, .. } => {
                let signed = shared.iter().map(|it| self.cached(*it, |(signed, _)| signed.clone()));
                Ok(Proof::new(*decision, signed.collect::<Result<_, _>>()?))
            }
        }
    }

    /// The whole of a shared proof, unless it holds a secret or cannot be read.
    pub fn for_showing(&self, stored: &StoredProof) -> Option<Proof> {
        let StoredProof::Shared { shared, .. } = stored else { return None };
        let is_secret = |(signed, known): &mut CachedStatement| {
            *known.get_or_insert_with(|| holds_secret(signed))
        };
        let is_safe = shared.iter().all(|it| matches!(self.cached(*it, is_secret), Ok(false)));
        is_safe.then(|| self.load(stored).ok())?
    }

    fn cached<T>(
        &self,
        digest: Digest,
        look: impl FnOnce(&mut CachedStatement) -> T,
    ) -> Result<T, FileError> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache.get_mut(&digest) {
            return Ok(look(known));
        }
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        let signed = self.get(digest)?;
        Ok(look(cache.entry(digest).or_insert((signed, None))))
    }

    fn file(&self, digest: Digest) -> PathBuf {
        self.folder.join(format!("{digest}.json"))
    }

    fn put(&self, value: &Value) -> Result<Digest, FileError> {
        let digest = Digest::of(value.to_string());
        let file = self.file(digest);
        if !load_json::<Value>(&file).is_ok_and(|kept| kept.as_ref() == Some(value)) {
            store_json(&file, value)?;
        }
        Ok(digest)
    }

    fn get<T: DeserializeOwned>(&self, digest: Digest) -> Result<T, FileError> {
        let file = self.file(digest);
        let kept = load_json::<Value>(&file)?.filter(|kept| Digest::of(kept.to_string()) == digest);
        let kept = kept.ok_or_else(|| io::Error::other("the file is missing or changed"));
        kept.and_then(|kept| Ok(T::deserialize(kept)?)).map_err(FileError::on("read", &file))
    }
}

/// Changed arguments, answers, targets and reasons are free text.
fn holds_secret(signed: &Signed) -> bool {
    let mut claims = signed.statement.claims().iter();
    claims.any(|claim| has_secret("", &json!([claim.outcome, claim.reason])))
}

fn has_secret(name: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => {
            let named = format!("{name}={text}");
            mask(text) != *text || mask(&named) != named || may_hold_password(text)
        }
        Value::Array(items) => items.iter().any(|item| has_secret(name, item)),
        Value::Object(fields) => fields.iter().any(|(name, field)| has_secret(name, field)),
        _ => false,
    }
}
