//! A request, and how its state follows from the signatures on it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;
use vetogate_sign::{
    Decision, Invalid, Outcome, Proof, RequestBody, RequestReport, RequestState, Signed,
};

use crate::{Error, Result};

#[derive(Debug, Clone, Serialize)]
pub struct Request {
    pub number: u64,
    /// No digest is stored beside it: readers compute their own.
    pub shown: RequestBody,
    pub filed: Timestamp,
    pub expires: Timestamp,
    pub state: RequestState,
    /// A remote agent filed it.
    #[serde(skip)]
    pub came_by_token: bool,
    /// Whether an agent is waiting for the answer right now.
    pub awaited: bool,
    /// Approvals that lack a signer. The next signer signs one of these same decisions.
    pub pending: Vec<SignedDecision>,
    pub decided: Option<SignedDecision>,
    pub revoked: Option<SignedDecision>,
}

/// A decision as the database tells it. Only `proof` can show that it is true.
#[derive(Debug, Clone, Serialize)]
pub struct SignedDecision {
    pub claim: Decision,
    pub signers: BTreeSet<String>,
    pub proof: Proof,
}

impl Request {
    /// A decision on this request, ready to be put in a statement.
    pub fn decision(&self, outcome: Outcome, reason: Option<&str>) -> Result<Decision, Invalid> {
        Decision::new(&self.shown, Some(self.number), outcome, reason)
    }

    pub fn report(&self) -> RequestReport {
        let proof = self.latest_decision().map(|decided| decided.proof.clone());
        RequestReport { number: self.number, state: self.state, proof }
    }

    /// The revocation, if there is one.
    pub fn latest_decision(&self) -> Option<&SignedDecision> {
        self.revoked.as_ref().or(self.decided.as_ref())
    }

    /// Fails as [`crate::Queue::record`] would for this decision, but records nothing.
    pub fn check(&self, claim: &Decision, signed: &Signed, signer: &str) -> Result<()> {
        if self.has(claim, signer) { Ok(()) } else { self.clone().apply(claim, signed, signer) }
    }

    pub(crate) fn has(&self, decision: &Decision, signer: &str) -> bool {
        let mut rulings = self.pending.iter().chain(&self.decided).chain(&self.revoked);
        rulings.any(|ruling| ruling.claim == *decision && ruling.signers.contains(signer))
    }

    /// Adds one signature. Recording and reading both go through here, so they cannot disagree.
    pub(crate) fn apply(&mut self, claim: &Decision, signed: &Signed, signer: &str) -> Result<()> {
        if claim.shown != self.shown.digest() || claim.project != self.shown.project {
            return Err(Error::NotAsShown(self.number));
        }
        self.state = self.state_after(&claim.outcome)?;
        let mut ruling = match self.pending.iter().position(|ruling| ruling.claim == *claim) {
            Some(index) => self.pending.remove(index),
            None => SignedDecision {
                claim: claim.clone(),
                signers: BTreeSet::new(),
                proof: Proof::new(claim.id, Vec::new()),
            },
        };
        ruling.signers.insert(signer.to_owned());
        ruling.proof.signed.push(signed.clone());
        match self.state {
            RequestState::Approved if !self.shown.is_approvable_by(&ruling.signers) => {
                self.state = RequestState::Waiting;
                self.pending.push(ruling);
            }
            RequestState::Revoked => self.revoked = Some(ruling),
            _ => (self.decided, self.pending, self.awaited) = (Some(ruling), Vec::new(), false),
        }
        Ok(())
    }

    fn state_after(&self, outcome: &Outcome) -> Result<RequestState> {
        let decided = self.decided.as_ref().map(|ruling| ruling.claim.id);
        match (self.state, outcome) {
            (RequestState::Expired, _) => Err(Error::Expired(self.number)),
            (RequestState::Waiting, Outcome::Approved(_)) => Ok(RequestState::Approved),
            (RequestState::Waiting, Outcome::SentBack) => Ok(RequestState::SentBack),
            (RequestState::Waiting, Outcome::Killed { .. }) => Ok(RequestState::Killed),
            (state, Outcome::Revoked(id))
                if state != RequestState::Revoked && decided == Some(*id) =>
            {
                Ok(RequestState::Revoked)
            }
            (_, Outcome::Revoked(_)) => Err(Error::NothingToRevoke(self.number)),
            _ => Err(Error::AlreadyDecided(self.number)),
        }
    }
}
