//! One signed document, as a pair of files.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sign::{Decision, Grant, Kind, Outcome, Proof, RequestBody, Signed, Verified};
use vetogate_sys::{Id, Version};
use vetogate_text::bytes_without_bom;

use super::{RecordTerms, title};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SignatureFile {
    version: Version,
    signed_by: BTreeSet<String>,
    shown: RequestBody,
    proof: Proof,
}

/// A record as it was read. Nothing in it is verified.
#[derive(Debug, Clone)]
pub struct Record {
    /// The name of both files, without their endings.
    pub name: String,
    pub shown: RequestBody,
    pub proof: Proof,
    pub signed_by: BTreeSet<String>,
    /// The Markdown says what the signature file does.
    pub is_intact: bool,
    claim: Decision,
    made: Timestamp,
}

impl Record {
    /// `verified` is the decision that `proof` holds on `shown`.
    pub fn new(name: &str, shown: &RequestBody, proof: &Proof, verified: &Verified) -> Self {
        let (claim, mut proof) = (verified.decision().clone(), proof.clone());
        proof.signed.retain(|signed| signed.statement.claim(claim.id) == Some(&claim));
        Self {
            name: name.to_owned(),
            shown: shown.clone(),
            signed_by: verified.signers().clone(),
            is_intact: true,
            made: proof.signed.first().map_or(verified.made(), made),
            proof,
            claim,
        }
    }

    /// Reads the signature file alone, so the record is not known to be intact.
    pub(super) fn from_signature(name: &str, signature: &[u8]) -> Option<Self> {
        let signature = bytes_without_bom(signature);
        let SignatureFile { signed_by, shown, proof, .. } =
            serde_json::from_slice(signature).ok()?;
        let (claim, made) = (proof.claim()?.clone(), made(proof.signed.first()?));
        Some(Self { name: name.to_owned(), shown, proof, signed_by, is_intact: false, claim, made })
    }

    /// The text of the signature file.
    pub fn signature(&self) -> serde_json::Result<String> {
        let Self { signed_by, shown, proof, .. } = self.clone();
        let stored = SignatureFile { version: Version, signed_by, shown, proof };
        Ok(serde_json::to_string_pretty(&stored)? + "\n")
    }

    /// The decision, unverified.
    pub fn claim(&self) -> &Decision {
        &self.claim
    }

    /// When it was first signed, by the signer's clock.
    pub fn made(&self) -> Timestamp {
        self.made
    }

    pub fn kind(&self) -> Kind {
        self.shown.content.kind()
    }

    pub fn terms(&self) -> RecordTerms<'_> {
        RecordTerms::of(&self.shown)
    }

    pub fn section(&self, title: &str) -> Option<&str> {
        self.terms().section(title)
    }

    pub fn title(&self) -> &str {
        self.section(title::TITLE).unwrap_or(&self.shown.consequence)
    }

    pub fn grant(&self) -> Option<&Grant> {
        self.claim.grant()
    }

    pub fn is_revocation(&self) -> bool {
        matches!(self.claim.outcome, Outcome::Revoked(_))
    }

    /// The decisions that it revokes or supersedes.
    pub fn closes(&self) -> Vec<Id> {
        match self.claim.outcome {
            Outcome::Revoked(earlier) => vec![earlier],
            Outcome::Approved(_) => self.terms().supersedes().collect(),
            _ => Vec::new(),
        }
    }
}

fn made(signed: &Signed) -> Timestamp {
    signed.statement.made()
}
