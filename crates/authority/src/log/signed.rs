//! The signed statements that entries carry.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vetogate_sign::{Outcome, PublicKey, Quorum, Signer, Trust};
use vetogate_sys::FileError;

use super::{Log, LogEntry, LogStatus, Logged};
use crate::statements::StoredProof;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct StatementAudit {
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
    pub(super) fn withhold_secrets(&self, mut entry: LogEntry) -> Result<LogEntry, FileError> {
        if let Some(Ok(stored)) = entry.statement.as_ref().map(StoredProof::deserialize) {
            entry.statement = Some(json!(self.statements.withhold(stored)?));
        }
        Ok(entry)
    }

    /// Puts the whole proof into an entry that shares its statement with other entries.
    pub fn expand(&self, entry: &mut LogEntry) {
        let shared = entry.statement.as_ref().filter(|it| it.get("shared").is_some());
        let stored = shared.and_then(|it| StoredProof::deserialize(it).ok());
        if let Some(proof) = stored.and_then(|it| self.statements.for_showing(&it)) {
            entry.statement = Some(json!(proof));
        }
    }

    /// Checks each attached statement against the keys beside it, and says which of those are not
    /// among the signers of today.
    pub fn verify_statements(&self, today: &[Signer]) -> Result<StatementAudit, FileError> {
        let mut report = StatementAudit::default();
        for logged in self.entries()? {
            self.verify_statement(&logged?, today, &mut report);
            if report.fault.is_some() {
                break;
            }
        }
        Ok(report)
    }

    pub(super) fn verify_statement(
        &self,
        logged: &Logged,
        today: &[Signer],
        report: &mut StatementAudit,
    ) {
        let Some(attached) = &logged.entry.statement else { return };
        match self.keys_behind(&logged.entry, attached) {
            Ok(keys) => {
                let unlisted = keys.iter().filter(|key| today.iter().all(|it| it.key != **key));
                report.unlisted.extend(unlisted.map(|key| key.fingerprint().to_string()));
                report.verified += 1;
            }
            Err(why) => {
                report.fault = Some(Unproven { entry: logged.number, why: why.to_string() })
            }
        }
    }

    fn keys_behind(
        &self,
        entry: &LogEntry,
        attached: &Value,
    ) -> Result<Vec<PublicKey>, Box<dyn std::error::Error>> {
        let proof = self.statements.load(&StoredProof::deserialize(attached)?)?;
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
