//! Taking in a signed decision. Every step may be repeated, so a crash between two loses nothing.
//!
//! What forbids takes effect before it is logged, and what allows only after.

use serde::{Deserialize, Serialize};
use serde_json::json;
use vetogate_sign::{Bars, Decision, Outcome, Proof, Quorum, Refusal, RequestBody, Verified};
use vetogate_sys::{Digest, FileError, Version};

use super::Authority;
use crate::items::ReleaseRequest;
use crate::store::{Decided, StoredApproval, Subject};
use crate::{AuthorityError, Checkpoint, DecisionStatus, LogEntry, LogStatus};

/// Where a decision has just been fetched from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecisionSource {
    ThisMachine,
    /// The inbox on another machine, where its request has this number.
    RemoteInbox(u64),
}

/// As much of a request as it takes to store and log a no.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RequestSummary {
    pub consequence: String,
    pub session: Option<String>,
    pub rule: Option<String>,
    /// The digest of its content.
    pub content: Option<Digest>,
    /// The path of a draft or release.
    pub item: Option<String>,
}

impl RequestSummary {
    pub fn of(shown: &RequestBody) -> Self {
        Self {
            consequence: shown.consequence.clone(),
            session: shown.session.clone(),
            rule: shown.scopes.first().map(|scope| scope.rule.clone()),
            content: Some(shown.content.digest()),
            item: ReleaseRequest(shown).item().map(str::to_owned),
        }
    }

    /// What a decision on this request bars, if anything.
    pub(super) fn barred_by<'a>(&'a self, decision: &'a Decision) -> Option<Subject<'a>> {
        match (&decision.outcome, decision.kind.rules().kill) {
            (Outcome::Killed { session, .. }, Bars::Targets) => {
                Some(Subject::Session(session.as_deref()))
            }
            (Outcome::Killed { .. }, Bars::Item) => self.item.as_deref().map(Subject::Item),
            (Outcome::SentBack, Bars::Targets) => self.content.map(Subject::Call),
            (Outcome::Killed { .. }, Bars::Nothing)
            | (Outcome::SentBack, Bars::Item | Bars::Nothing)
            | (Outcome::Approved(_) | Outcome::Revoked(_), _) => None,
        }
    }
}

impl Authority {
    /// Verifies a decision on `shown`, logs it and puts it in force.
    pub fn admit(
        &self,
        proof: &Proof,
        shown: &RequestBody,
        source: DecisionSource,
    ) -> Result<Verified, AuthorityError> {
        let verified = self.trust.verify_for(proof, shown)?;
        let summary = RequestSummary::of(shown);
        let _lock = self.store.lock()?;
        self.forbid(&verified, &summary)?;
        self.log(&verified, proof, &summary, LogStatus::of(&verified.decision().outcome))?;
        self.allow(&verified, proof, shown, source)?;
        Ok(verified)
    }

    /// Takes in a no or a revocation whose request is not at hand, and refuses any approval. The
    /// summary is unsigned, and can at worst make a real no bar the wrong thing.
    pub fn admit_veto(
        &self,
        proof: &Proof,
        summary: &RequestSummary,
    ) -> Result<Verified, AuthorityError> {
        let verified = self.trust.verify(proof, &Quorum::ONE)?;
        let outcome = &verified.decision().outcome;
        if outcome.is_approval() {
            return Err(Refusal::NotAsShown.into());
        }
        let _lock = self.store.lock()?;
        let mut summary = summary.clone();
        if let (Outcome::Revoked(earlier), "") = (outcome, summary.consequence.as_str()) {
            summary.consequence =
                self.approval(*earlier)?.map(|it| it.consequence).unwrap_or_default();
        }
        self.forbid(&verified, &summary)?;
        self.log(&verified, proof, &summary, LogStatus::of(outcome))?;
        Ok(verified)
    }

    /// Logs an approval that still lacks a signer. It gives nothing.
    pub fn log_partial(&self, proof: &Proof, shown: &RequestBody) -> Result<(), AuthorityError> {
        let verified = self.trust.verify(proof, &Quorum::ONE)?;
        let _lock = self.store.lock()?;
        Ok(self.log(&verified, proof, &RequestSummary::of(shown), LogStatus::Waiting)?)
    }

    fn forbid(&self, verified: &Verified, summary: &RequestSummary) -> Result<(), FileError> {
        let decision = verified.decision();
        if self.home.is_none() {
            return Ok(());
        }
        if let Outcome::Revoked(earlier) = decision.outcome {
            self.store.tallies.update(earlier, |tally| tally.revoke(decision))?;
            return self.store.approvals.remove(&self.trust.project, earlier);
        }
        let veto = Decided::of(verified, &summary.consequence);
        match summary.barred_by(decision) {
            Some(subject) if self.veto_status(&veto)? == DecisionStatus::InForce => {
                self.store.vetoes.put(subject, veto)
            }
            _ => Ok(()),
        }
    }

    fn allow(
        &self,
        verified: &Verified,
        proof: &Proof,
        shown: &RequestBody,
        source: DecisionSource,
    ) -> Result<(), FileError> {
        let decision = verified.decision();
        let Some(grant) = decision.grant().filter(|_| self.home.is_some()) else { return Ok(()) };
        if let DecisionSource::RemoteInbox(number) = source {
            self.store.tallies.update(decision.id, |tally| tally.remote = Some(number))?;
            self.confirmed().insert(decision.id);
        }
        // One that is dated ahead is kept for when the clock has been put right.
        if !matches!(
            self.approval_status(verified)?,
            DecisionStatus::InForce | DecisionStatus::Void
        ) {
            return Ok(());
        }
        let approval = StoredApproval {
            version: Version,
            about: shown.content.digest(),
            call: shown.content.digest_without_facts(),
            consequence: shown.consequence.clone(),
            lapses: grant.expires,
            proof: self.store.approvals.statements.share(proof)?,
        };
        self.store.approvals.put(decision, &approval)
    }

    fn log(
        &self,
        verified: &Verified,
        proof: &Proof,
        summary: &RequestSummary,
        to: LogStatus,
    ) -> Result<(), FileError> {
        let decision = verified.decision();
        // A revocation is logged under the decision that it takes back.
        let (from, subject) = match decision.outcome {
            Outcome::Revoked(earlier) => (LogStatus::Decided, earlier),
            _ => (LogStatus::Waiting, decision.id),
        };
        let listed = self.trust.signers.iter().filter(|it| verified.signers().contains(&it.name));
        let entry = LogEntry {
            from,
            reason: decision.reason.clone().unwrap_or_default(),
            actor: verified.names(),
            rule: summary.rule.clone(),
            session: summary.session.clone(),
            project: self.home.as_ref().and_then(|home| home.root.clone()),
            request: decision.request,
            decision: Some(subject),
            keys: listed.map(|signer| signer.key.to_string()).collect(),
            ..LogEntry::new(Checkpoint::Inbox, &summary.consequence, to)
        };
        if self.store.log.has(&entry) {
            return Ok(());
        }
        let statement = Some(json!(self.store.approvals.statements.share(proof)?));
        self.store.log.append_marked(&LogEntry { statement, ..entry })
    }
}
