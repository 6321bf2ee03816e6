//! The signed statements that entries carry.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vetogate_sign::{Outcome, Proof, PublicKey, Quorum, Signer, Trust};
use vetogate_sys::files::{load_json, store_json};
use vetogate_sys::{Digest, FileError};
use vetogate_text::mask;

use super::{Log, LogEntry, LogStatus};

/// Stands in for a statement that holds a secret: masked, it would not verify.
#[derive(Serialize, Deserialize)]
struct Withheld {
    withheld: Digest,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Signatures {
    /// The entries whose statements verify, before any that does not.
    pub verified: u64,
    /// The fingerprints of keys that signed, and that no accepted policy lists today.
    pub unlisted: BTreeSet<String>,
    pub fault: Option<Unproven>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("the statement of entry {entry} does not verify: {why}")]
pub struct Unproven {
    pub entry: u64,
    pub why: String,
}

impl Log {
    fn withheld_file(&self, digest: Digest) -> PathBuf {
        self.withheld.join(format!("{digest}.json"))
    }

    pub(super) fn withhold_secrets(&self, mut entry: LogEntry) -> Result<LogEntry, FileError> {
        if let Some(proof) = entry.statement.take_if(|proof| holds_secret(proof)) {
            let withheld = Digest::of(proof.to_string());
            store_json(&self.withheld_file(withheld), &proof)?;
            entry.statement = Some(json!(Withheld { withheld }));
        }
        Ok(entry)
    }

    /// Checks each attached statement against the keys beside it, and says which of those are not
    /// among the signers of today.
    pub fn verify_statements(&self, today: &[Signer]) -> Result<Signatures, FileError> {
        let mut report = Signatures::default();
        for logged in self.entries()? {
            let logged = logged?;
            let Some(attached) = &logged.entry.statement else { continue };
            match self.keys_behind(&logged.entry, attached) {
                Ok(keys) => {
                    let unlisted = keys.iter().filter(|key| today.iter().all(|it| it.key != **key));
                    report.unlisted.extend(unlisted.map(|key| key.fingerprint().to_string()));
                    report.verified += 1;
                }
                Err(why) => {
                    report.fault = Some(Unproven { entry: logged.number, why: why.to_string() });
                    break;
                }
            }
        }
        Ok(report)
    }

    fn keys_behind(
        &self,
        entry: &LogEntry,
        attached: &Value,
    ) -> Result<Vec<PublicKey>, Box<dyn std::error::Error>> {
        let proof = match Withheld::deserialize(attached) {
            Ok(Withheld { withheld }) => {
                let kept: Option<Value> = load_json(&self.withheld_file(withheld))?;
                let kept = kept.filter(|kept| Digest::of(kept.to_string()) == withheld);
                Proof::deserialize(kept.ok_or("its file is missing or changed")?)?
            }
            Err(_) => Proof::deserialize(attached)?,
        };
        let keys =
            entry.keys.iter().map(|key| key.parse()).collect::<Result<Vec<PublicKey>, _>>()?;
        let signer = |key: &PublicKey| Signer {
            name: key.fingerprint().to_string(),
            key: key.clone(),
            kinds: None,
        };
        let project = proof.claim().map(|claim| claim.project.clone()).unwrap_or_default();
        let trust = Trust { project, signers: keys.iter().map(signer).collect() };
        let verified = trust.verify(&proof, &Quorum::ONE)?;
        let decision = verified.decision();
        let agrees = match entry.to {
            LogStatus::Waiting | LogStatus::Accepted => decision.outcome.is_approval(),
            to => to == LogStatus::of(&decision.outcome),
        };
        if !agrees || entry.request.is_some_and(|number| decision.request != Some(number)) {
            return Err("it holds another decision than the entry".into());
        }
        let signed = |key: &PublicKey| verified.signers().contains(&key.fingerprint().to_string());
        Ok(keys.into_iter().filter(signed).collect())
    }
}

impl LogStatus {
    pub(crate) fn of(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Approved(_) => Self::Approved,
            Outcome::SentBack => Self::SentBack,
            Outcome::Killed { .. } => Self::Killed,
            Outcome::Revoked(_) => Self::Revoked,
        }
    }
}

/// Changed arguments, answers, targets and reasons are free text.
fn holds_secret(proof: &Value) -> bool {
    let Ok(proof) = Proof::deserialize(proof) else { return false };
    let mut claims = proof.signed.iter().flat_map(|signed| signed.statement.claims());
    claims.any(|claim| has_secret("", &json!([claim.outcome, claim.reason])))
}

fn has_secret(name: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => {
            let named = format!("{name}={text}");
            mask(text) != *text || mask(&named) != named
        }
        Value::Array(items) => items.iter().any(|item| has_secret(name, item)),
        Value::Object(fields) => fields.iter().any(|(name, field)| has_secret(name, field)),
        _ => false,
    }
}
