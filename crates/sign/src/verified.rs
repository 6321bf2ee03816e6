//! The only way from a proof to a decision that may be acted on.

use std::collections::BTreeSet;

use jiff::Timestamp;
use vetogate_sys::{Digest, Id};

use crate::{
    Answers, Approval, Content, Cover, Decision, Grant, Outcome, Proof, Quorum, Refusal,
    RequestBody, Signed, Trust,
};

/// A decision that enough of a project's signers really made.
///
/// Whether it has since been used or revoked is for the `authority` crate to say.
#[derive(Debug, Clone)]
pub struct Verified {
    decision: Decision,
    signers: BTreeSet<String>,
    made: Timestamp,
}

/// Why a genuine decision does not allow what is being attempted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Misfit {
    #[error("the decision is not an approval of this kind of request")]
    NotApproved,
    #[error("the approval is for something else, or what it covered has changed")]
    NotCovered,
    #[error("the approval is for another agent session")]
    OtherSession,
    #[error("the approval needs {0}")]
    Quorum(Quorum),
    #[error("the approval expired at {0}")]
    Expired(Timestamp),
}

impl Trust {
    /// `quorum` must come from the accepted policy, never from the queue. A signature that does
    /// not count is passed over, so adding one cannot undo a decision.
    pub fn verify(&self, proof: &Proof, quorum: &Quorum) -> Result<Verified, Refusal> {
        self.tally(proof, *quorum, None)
    }

    /// Like [`Trust::verify`], for a decision that must be about exactly `shown`, by its quorum.
    pub fn verify_for(&self, proof: &Proof, shown: &RequestBody) -> Result<Verified, Refusal> {
        let verified = self.tally(proof, shown.quorum, shown.person.as_deref())?;
        let Decision { shown: digest, kind, .. } = verified.decision;
        let fits = digest == shown.digest() && kind == shown.content.kind();
        fits.then_some(verified).ok_or(Refusal::NotAsShown)
    }

    fn tally(
        &self,
        proof: &Proof,
        quorum: Quorum,
        person: Option<&str>,
    ) -> Result<Verified, Refusal> {
        let mut tallies: Vec<Verified> = Vec::new();
        let mut refusal = Refusal::Unsigned;
        for signed in &proof.signed {
            let (decision, name) = match self.vote(signed, proof.decision) {
                Ok(vote) => vote,
                Err(error) => {
                    refusal = error;
                    continue;
                }
            };
            // Signatures add up only if they agree on every term.
            match tallies.iter_mut().find(|tally| tally.decision == *decision) {
                Some(tally) => tally.signers.extend([name]),
                None => {
                    let (decision, made) = (decision.clone(), signed.statement.made());
                    tallies.push(Verified { decision, signers: [name].into(), made });
                }
            }
        }
        if !tallies.is_empty() {
            refusal = Refusal::Quorum(quorum);
        }
        let stands = |tally: &Verified| {
            !tally.decision.outcome.is_approval() || quorum.is_met_by(&tally.signers, person)
        };
        tallies.into_iter().find(stands).ok_or(refusal)
    }

    fn vote<'a>(&self, signed: &'a Signed, id: Id) -> Result<(&'a Decision, String), Refusal> {
        let decision = signed.statement.claim(id).ok_or(Refusal::Unsigned)?;
        if decision.project != self.project {
            return Err(Refusal::OtherProject(decision.project.clone()));
        }
        Ok((decision, self.signer_of(signed, decision.kind)?.to_owned()))
    }
}

impl Verified {
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    pub fn signers(&self) -> &BTreeSet<String> {
        &self.signers
    }

    /// The names, joined by commas.
    pub fn names(&self) -> String {
        Vec::from_iter(self.signers.iter().cloned()).join(", ")
    }

    /// When its first signer signed, by their clock.
    pub fn made(&self) -> Timestamp {
        self.made
    }

    /// The grant, if it allows `attempt`. Build the attempt from the machine as it is now.
    pub fn grant_for(&self, attempt: &RequestBody, now: Timestamp) -> Result<&Grant, Misfit> {
        let Outcome::Approved(Approval::Grant(grant)) = &self.decision.outcome else {
            return Err(Misfit::NotApproved);
        };
        let covered = match &grant.covers {
            Cover::Digest(digest) => *digest == attempt.content.digest(),
            Cover::Scopes(scopes) => {
                !attempt.scopes.is_empty() && attempt.scopes.iter().all(|it| scopes.contains(it))
            }
        };
        if self.decision.kind != attempt.content.kind() {
            Err(Misfit::NotApproved)
        } else if !covered || self.decision.project != attempt.project {
            Err(Misfit::NotCovered)
        } else if grant.session.is_some() && grant.session != attempt.session {
            Err(Misfit::OtherSession)
        } else if !attempt.is_approvable_by(&self.signers) {
            Err(Misfit::Quorum(attempt.quorum))
        } else if now >= grant.expires {
            Err(Misfit::Expired(grant.expires))
        } else {
            Ok(grant)
        }
    }

    /// The answers, if they were given to exactly these questions.
    pub fn answers_to(&self, asked: &RequestBody) -> Result<&Answers, Misfit> {
        let (Outcome::Approved(Approval::Answers(answers)), Content::Questions { questions, .. }) =
            (&self.decision.outcome, &asked.content)
        else {
            return Err(Misfit::NotApproved);
        };
        let fits = self.decision.shown == asked.digest() && questions.check(answers).is_ok();
        fits.then_some(answers).ok_or(Misfit::NotCovered)
    }

    /// Whether it accepts the policy `text` as the successor of `previous`.
    pub fn accepts_policy(&self, text: &str, previous: Option<Digest>) -> bool {
        let digest = Digest::of(text);
        self.decision.outcome == Outcome::Approved(Approval::Policy { digest, previous })
    }

    pub fn resumes(&self, pause: Id) -> bool {
        self.decision.outcome == Outcome::Approved(Approval::Resume { pause })
    }
}
