//! Deciding without a queue: a decision is signed, and handed straight to the authority.

use std::sync::atomic::Ordering;

use vetogate_authority::decisions::RecordOrigin;
use vetogate_authority::{DecisionSource, DecisionStatus};
use vetogate_sign::{Decision, Outcome, Proof, RequestBody, RequestReport, Statement};
use vetogate_sys::Id;

use crate::{ADA, HOUR, Machine, Person};

/// A request, and a signed decision on it.
#[derive(Debug, Clone)]
pub struct Answered {
    pub shown: RequestBody,
    pub proof: Proof,
}

impl Answered {
    pub fn decision(&self) -> &Decision {
        self.proof.claim().unwrap()
    }

    pub fn id(&self) -> Id {
        self.proof.decision
    }

    pub fn number(&self) -> u64 {
        self.decision().request.unwrap()
    }

    /// What a queue would say of the request.
    pub fn report(&self) -> RequestReport {
        let state = self.decision().outcome.state();
        RequestReport { number: self.number(), state, proof: Some(self.proof.clone()) }
    }
}

impl Machine {
    /// Gives the request the next number, and signs. Nothing is stored.
    pub fn sign(&self, shown: &RequestBody, outcome: Outcome, by: &[&Person]) -> Answered {
        let number = self.last_request.fetch_add(1, Ordering::Relaxed) + 1;
        self.sign_decision(shown, Decision::new(shown, Some(number), outcome, None).unwrap(), by)
    }

    pub fn sign_decision(
        &self,
        shown: &RequestBody,
        decision: Decision,
        by: &[&Person],
    ) -> Answered {
        let (id, statement) = (decision.id, Statement::new(vec![decision], self.clock.now()));
        let signed = by.iter().map(|person| person.sign(statement.clone().unwrap())).collect();
        Answered { shown: shown.clone(), proof: Proof::new(id, signed) }
    }

    /// Puts a decision in force, and writes its record if its kind has one.
    #[track_caller]
    pub fn admit(&self, answered: Answered) -> Answered {
        let Answered { shown, proof } = &answered;
        let verified = self.authority().admit(proof, shown, DecisionSource::ThisMachine).unwrap();
        RecordOrigin::record(&self.system(), &self.accepted(), shown, proof, &verified).unwrap();
        answered
    }

    /// Ada decides.
    #[track_caller]
    pub fn decide(&self, shown: &RequestBody, outcome: Outcome) -> Answered {
        self.admit(self.sign(shown, outcome, &[&ADA]))
    }

    /// The approval of exactly this, for an hour from now.
    pub fn yes(&self, shown: &RequestBody) -> Outcome {
        Outcome::approve(shown, self.clock.after(HOUR)).unwrap()
    }

    #[track_caller]
    pub fn approve(&self, shown: &RequestBody) -> Answered {
        self.decide(shown, self.yes(shown))
    }

    #[track_caller]
    pub fn kill(&self, shown: &RequestBody) -> Answered {
        self.decide(shown, Outcome::kill(shown))
    }

    /// Signs a revocation. Nothing is stored.
    pub fn revocation(&self, earlier: &Answered, by: &Person) -> Answered {
        self.sign_decision(&earlier.shown, earlier.decision().revocation(None).unwrap(), &[by])
    }

    #[track_caller]
    pub fn revoke(&self, earlier: &Answered) -> Answered {
        self.admit(self.revocation(earlier, &ADA))
    }

    #[track_caller]
    pub fn status(&self, answered: &Answered) -> DecisionStatus {
        self.authority().status(&answered.shown, &answered.report()).unwrap().status
    }
}
