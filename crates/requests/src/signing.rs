//! What a person is about to sign with a key, and whose key that may be.

use std::collections::{BTreeSet, HashSet};

use vetogate_queue::{Error as QueueError, Request};
use vetogate_sign::{Decision, Signer, Statement};

use crate::{Choice, DecisionInForce, Error, Reply, Requests, Result};

/// Decisions that one signature covers.
pub struct UnsignedBatch {
    pub statement: Statement,
    /// Those who may decide every one of the requests.
    pub signers: Vec<Signer>,
    /// In the order of the statement's decisions.
    requests: Vec<Request>,
}

impl UnsignedBatch {
    pub fn decisions(&self) -> impl Iterator<Item = (&Request, &Decision)> {
        self.requests.iter().zip(self.statement.claims())
    }

    /// The signers whose signature is not on these decisions already.
    pub fn yet_to_sign(&self) -> Vec<Signer> {
        let begun = self.requests.iter().flat_map(|request| &request.pending);
        let joined = begun.filter(|begun| self.statement.claims().contains(&begun.claim));
        let signed: BTreeSet<_> = joined.flat_map(|begun| &begun.signers).collect();
        self.signers.iter().filter(|signer| !signed.contains(&signer.name)).cloned().collect()
    }
}

/// Whether `decision` is a new approval beside one that waits for a second signer.
pub fn begins_another_approval(request: &Request, decision: &Decision) -> bool {
    decision.outcome.is_approval()
        && !request.pending.is_empty()
        && request.pending.iter().all(|begun| begun.claim != *decision)
}

impl Requests {
    /// Drafts the replies. It fails if a request in the queue is no longer the one given here, which
    /// is the one that the person will be shown.
    pub fn prepare(
        &self,
        replies: Vec<(Request, Reply)>,
        feedback: Option<&str>,
    ) -> Result<UnsignedBatch> {
        let choice = |(request, reply): (Request, Reply)| {
            let (number, feedback) = (request.number, feedback.map(str::to_owned));
            (request, Choice { number, reply, feedback })
        };
        let (requests, choices): (Vec<_>, Vec<_>) = replies.into_iter().map(choice).unzip();
        let statement = self.draft(&choices)?;
        let batch = UnsignedBatch { statement, signers: self.signers_of_all(&requests)?, requests };
        let altered = batch.decisions().find(|(it, decision)| decision.shown != it.shown.digest());
        match altered.map(|(request, _)| request.number) {
            Some(number) => Err(Error::Altered(number)),
            None => Ok(batch),
        }
    }

    fn signers_of_all(&self, listed: &[Request]) -> Result<Vec<Signer>> {
        let (mut able, mut seen) = (None::<Vec<Signer>>, HashSet::new());
        for Request { number, shown, .. } in listed {
            if !seen.insert((&shown.project, shown.content.kind())) {
                continue;
            }
            let mut signers = self.trust(&shown.project)?.signers;
            if signers.is_empty() {
                return Err(Error::NoSignerHere(*number));
            }
            signers.retain(|signer| {
                signer.may_sign(shown.content.kind())
                    && able.as_ref().is_none_or(|able| able.iter().any(|it| it.key == signer.key))
            });
            if signers.is_empty() {
                return Err(Error::NoCommonSigner(*number));
            }
            able = Some(signers);
        }
        Ok(able.unwrap_or_default())
    }

    /// Whether the queue is certain that it has no such request, as after it was replaced.
    pub fn is_lost(&self, number: u64) -> bool {
        self.queue().is_ok_and(|queue| matches!(queue.get(number), Err(QueueError::NotFound(_))))
    }

    /// The decisions in force on a request that the queue has lost. There is at least one.
    pub fn decisions_on_lost(&self, number: u64) -> Result<Vec<DecisionInForce>> {
        let mut in_force = self.grants()?;
        in_force.retain(|it| it.request == Some(number));
        if in_force.is_empty() {
            return Err(QueueError::NotFound(number).into());
        }
        Ok(in_force)
    }

    /// A statement for [`Requests::submit_revocations`], and those who may sign it.
    pub fn draft_revocation(
        &self,
        decision: &Decision,
        reason: Option<&str>,
    ) -> Result<(Statement, Vec<Signer>)> {
        if decision.kind.rules().is_recorded {
            return Err(Error::RevokedByRecord(decision.request.unwrap_or_default()));
        }
        let mut signers = self.trust(&decision.project)?.signers;
        signers.retain(|signer| signer.may_sign(decision.kind));
        Ok((Statement::new(vec![decision.revocation(reason)?], self.system.now())?, signers))
    }
}
