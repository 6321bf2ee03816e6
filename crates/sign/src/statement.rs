//! The bytes that are signed, and the forms in which they travel.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sys::{Digest, Id, Version};

use crate::{BadSignature, Decision, Invalid, PublicKey, Signature};

const MOST_DECISIONS: usize = 256;
const MOST_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    version: Version,
    made: Timestamp,
    decisions: Vec<Decision>,
}

/// Decisions together with their exact text, which is never written a second time.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Statement(Arc<Parsed>);

/// Up to 256 decisions refer to one statement, so it is parsed once and each signature checked once.
#[derive(Debug)]
struct Parsed {
    text: String,
    body: Body,
    /// The keys and signatures that have been found to match it.
    matches: Mutex<Vec<(PublicKey, Signature)>>,
}

impl Statement {
    pub fn new(decisions: Vec<Decision>, made: Timestamp) -> Result<Self, Invalid> {
        let body = Body { version: Version, made, decisions };
        let text = serde_json::to_string_pretty(&body).map_err(Invalid::because)?;
        Self::try_from(text + "\n")
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// A passkey signs this as its challenge.
    pub fn digest(&self) -> Digest {
        Digest::of(&self.0.text)
    }

    /// The time by the signer's clock.
    pub fn made(&self) -> Timestamp {
        self.0.body.made
    }

    /// What the text says, whoever wrote it. Act only on a [`Verified`](crate::Verified).
    pub fn claims(&self) -> &[Decision] {
        &self.0.body.decisions
    }

    pub fn claim(&self, id: Id) -> Option<&Decision> {
        self.claims().iter().find(|decision| decision.id == id)
    }
}

impl TryFrom<String> for Statement {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        Invalid::unless(text.len() <= MOST_BYTES, "a statement may not be larger than 16 MiB")?;
        let body: Body = serde_json::from_str(&text)
            .map_err(|error| Invalid(format!("the statement cannot be read: {error}")))?;
        Invalid::unless(
            (1..=MOST_DECISIONS).contains(&body.decisions.len()),
            format_args!("a statement holds between 1 and {MOST_DECISIONS} decisions"),
        )?;
        let mut ids = HashSet::new();
        for decision in &body.decisions {
            decision.validate()?;
            Invalid::unless(ids.insert(decision.id), "the statement holds one decision twice")?;
        }
        Ok(Self(Arc::new(Parsed { text, body, matches: Mutex::default() })))
    }
}

impl From<Statement> for String {
    fn from(statement: Statement) -> Self {
        statement.text().to_owned()
    }
}

/// A statement and one signature that is said to be over it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signed {
    pub statement: Statement,
    pub signature: Signature,
}

impl Signed {
    /// Whether `key` made the signature. False if the signature names another key.
    pub(crate) fn is_by(&self, key: &PublicKey) -> Result<bool, BadSignature> {
        let mut matches = self.statement.0.matches.lock().unwrap_or_else(PoisonError::into_inner);
        if matches.iter().any(|(known, signature)| known == key && *signature == self.signature) {
            return Ok(true);
        }
        let is_made = key.made(&self.signature, self.statement.text())?;
        matches.extend(is_made.then(|| (key.clone(), self.signature.clone())));
        Ok(is_made)
    }
}

/// The evidence for one decision. Each signer may have signed it among different others.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    version: Version,
    pub decision: Id,
    pub signed: Vec<Signed>,
}

impl Proof {
    pub fn new(decision: Id, signed: Vec<Signed>) -> Self {
        Self { version: Version, decision, signed }
    }

    /// The decision as the first statement gives it, unverified: for display only.
    pub fn claim(&self) -> Option<&Decision> {
        self.signed.first()?.statement.claim(self.decision)
    }
}
