//! Taking in a signed decision. Every step may be repeated, so a kill between two loses nothing.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use vetogate_sign::{
    Approval, Content, Decision, Outcome, Proof, Quorum, RequestBody, Trust, Verified,
};
use vetogate_sys::files::{self, store_json};
use vetogate_sys::{FileError, Id, Version};

use super::{GrantError, Grants, Stored};
use crate::{Checkpoint, LogEntry, LogStatus, ProjectPolicy};

/// No host says when a session has ended for good, and its records are kept this long.
const KILL_LASTS: SignedDuration = SignedDuration::from_hours(30 * 24);

impl Grants {
    /// Verifies a decision on `shown`, logs it and puts it in force.
    pub fn admit(
        &self,
        project: &ProjectPolicy,
        proof: &Proof,
        shown: &RequestBody,
    ) -> Result<Verified, GrantError> {
        let trust = project.trust();
        let verified = trust.verify_for(proof, shown)?;
        let decision = verified.decision();
        let file_of = |id| self.folder_of(&project.name).join(format!("{id}.json"));
        let _lock = self.lock()?;
        // What forbids takes effect before it is logged, and what allows only after.
        if let Outcome::Revoked(earlier) = decision.outcome {
            self.mark_revoked(earlier)?;
            files::remove(&file_of(earlier))?;
        }
        self.log_once(&verified, entry(&trust, project.root.as_deref(), &verified, proof, shown))?;
        if let Some(lapses) = lapse(project, &verified, shown)
            && self.stands(&verified)?
            && !file_of(decision.id).exists()
        {
            let (about, consequence) = (shown.content.digest(), shown.consequence.clone());
            let stored =
                Stored { version: Version, about, consequence, lapses, proof: proof.clone() };
            store_json(&file_of(decision.id), &stored)?;
        }
        Ok(verified)
    }

    /// Verifies and logs a decision that gives nothing here: one that is carried for another
    /// machine, or an approval that lacks a signer.
    pub fn witness(
        &self,
        trust: &Trust,
        root: Option<&Path>,
        proof: &Proof,
        shown: &RequestBody,
    ) -> Result<(), GrantError> {
        let verified = trust.verify(proof, &Quorum::ONE)?;
        let _lock = self.lock()?;
        Ok(self.log_once(&verified, entry(trust, root, &verified, proof, shown))?)
    }

    fn log_once(&self, verified: &Verified, entry: LogEntry) -> Result<(), FileError> {
        let logged = self.logged(subject(verified.decision()), verified)?;
        if !logged.iter().any(|it| (it.to, &it.actor) == (entry.to, &entry.actor)) {
            self.log.append(&entry)?;
        }
        Ok(())
    }
}

/// When the decision stops bearing on calls, if it bears on any.
fn lapse(project: &ProjectPolicy, verified: &Verified, shown: &RequestBody) -> Option<Timestamp> {
    match (&verified.decision().outcome, &shown.content) {
        (Outcome::Approved(Approval::Grant(grant)), _) => Some(grant.expires),
        (Outcome::Killed { .. }, Content::Call { .. }) => {
            verified.made().checked_add(KILL_LASTS).ok()
        }
        (Outcome::SentBack, Content::Call { .. }) => {
            verified.made().checked_add(project.policy.approvals().lasts).ok()
        }
        _ => None,
    }
}

/// A revocation is logged under the decision that it takes back.
fn subject(decision: &Decision) -> Id {
    match decision.outcome {
        Outcome::Revoked(earlier) => earlier,
        _ => decision.id,
    }
}

fn entry(
    trust: &Trust,
    root: Option<&Path>,
    verified: &Verified,
    proof: &Proof,
    shown: &RequestBody,
) -> LogEntry {
    let (decision, signers) = (verified.decision(), verified.signers());
    let (from, to) = match &decision.outcome {
        Outcome::Approved(_) if !shown.is_approvable_by(signers) => {
            (LogStatus::Waiting, LogStatus::Waiting)
        }
        Outcome::Revoked(_) => (LogStatus::Decided, LogStatus::Revoked),
        outcome => (LogStatus::Waiting, LogStatus::of(outcome)),
    };
    let listed = trust.signers.iter().filter(|signer| signers.contains(&signer.name));
    LogEntry {
        from,
        reason: decision.reason.clone().unwrap_or_default(),
        actor: verified.names(),
        rule: shown.scopes.first().map(|scope| scope.rule.clone()),
        session: shown.session.clone(),
        project: root.map(Path::to_owned),
        request: decision.request,
        decision: Some(subject(decision)),
        keys: listed.map(|signer| signer.key.to_string()).collect(),
        statement: Some(json!(proof)),
        ..LogEntry::new(Checkpoint::Inbox, &shown.consequence, to)
    }
}
