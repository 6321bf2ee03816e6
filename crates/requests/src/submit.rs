//! From a signed statement to decisions in force.
//!
//! The queue's transaction is the commit point. A write-ahead note is stored before it, and every
//! step after it is idempotent, so the next process can finish after a crash.

use std::collections::HashSet;

use vetogate_authority::{DecisionSource, RequestSummary};
use vetogate_queue::{Error as QueueError, Request};
use vetogate_sign::{Decision, Outcome, Proof, Quorum, Refusal, Signed};

use crate::deciders::{Deciders, DecidersCache};
use crate::intent::{self, DecisionIntent};
use crate::{Error, Requests, Result, consequence};

impl Requests {
    /// Returns the requests as they now are, once all is on the disk. If one decision is refused,
    /// none is recorded. Submitting the same again changes nothing.
    pub fn submit(&self, signed: &Signed) -> Result<Vec<Request>> {
        let (queue, mut deciders) = (self.queue()?, DecidersCache::new(self));
        let mut seen = HashSet::new();
        let numbers = signed.statement.claims().iter().map(|claim| {
            claim.request.filter(|number| seen.insert(*number)).ok_or(QueueError::Unnumbered)
        });
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
        let (mut signer, mut revocations) = (None, Vec::new());
        for (claim, number) in signed.statement.claims().iter().zip(&numbers) {
            let request = queue.get(*number)?;
            if claim.kind != request.shown.content.kind() || claim.project != request.shown.project
            {
                return Err(Refusal::NotAsShown.into());
            }
            let name =
                deciders.of(&request)?.authority.trust().signer_of(signed, claim.kind)?.to_owned();
            if *signer.get_or_insert_with(|| name.clone()) != name {
                let why = "its project knows this key by another name, so decide it on its own";
                return Err(Error::Unsuitable { number: *number, why: why.into() });
            }
            request.check(claim, signed, &name)?;
            let is_revocation = matches!(claim.outcome, Outcome::Revoked(_));
            if is_revocation && was_approved(&request) && !request.came_by_token {
                revocations.push((Proof::new(claim.id, vec![signed.clone()]), request));
            }
        }
        // The hook uses a stored approval without opening the queue, so revoking one must not depend
        // on the queue. Revoking a no opens something, so that waits until it is recorded.
        for (proof, request) in &revocations {
            deciders.of(request)?.authority.admit(
                proof,
                &request.shown,
                DecisionSource::ThisMachine,
            )?;
        }
        let intent = DecisionIntent::note(&self.intents(), numbers)?;
        let requests = queue.record(signed, &signer.unwrap_or_default())?;
        // Rejections go first, so that a crash cannot leave a batch's approvals in force without
        // them.
        let mut in_order: Vec<_> = requests.iter().collect();
        in_order.sort_by_key(|it| may_open(it));
        let mut failure = None;
        for request in in_order {
            failure =
                failure.or(deciders.of(request).and_then(|it| self.settle(it, request)).err());
        }
        failure.map_or_else(|| intent.fulfil(), Err)?;
        Ok(requests)
    }

    /// Takes in signed revocations of decisions whose requests the queue has lost. If one is
    /// refused, none is taken in.
    pub fn submit_revocations(&self, signed: &Signed) -> Result<()> {
        let (mut deciders, grants) = (DecidersCache::new(self), self.grants()?);
        let mut checked = Vec::new();
        for claim in signed.statement.claims() {
            let taken_back = grants.iter().find(|it| revokes(claim, &it.decision));
            let consequence = taken_back.ok_or(Refusal::NotAsShown)?.consequence.clone();
            let summary = RequestSummary { consequence, ..RequestSummary::default() };
            let proof = Proof::new(claim.id, vec![signed.clone()]);
            let trust = deciders.named(&claim.project, false)?.authority.trust();
            trust.verify(&proof, &Quorum::ONE)?;
            checked.push((&claim.project, proof, summary));
        }
        for (project, proof, summary) in checked {
            deciders.named(project, false)?.authority.admit_veto(&proof, &summary)?;
        }
        Ok(())
    }

    /// Verifies a request's decision, and puts it in force unless that has happened.
    fn settle(
        &self,
        Deciders { authority, project, .. }: &Deciders,
        request: &Request,
    ) -> Result<()> {
        let shown = &request.shown;
        let Some(decided) = request.latest_decision() else {
            for begun in &request.pending {
                Error::unless_refused(
                    authority.log_partial(&begun.proof, shown).map_err(Error::from),
                )?;
            }
            return Ok(());
        };
        let verified = authority.admit(&decided.proof, shown, DecisionSource::ThisMachine)?;
        consequence::apply(
            &self.system,
            project.as_ref(),
            authority,
            shown,
            &verified,
            &decided.proof,
        )
    }

    pub(crate) fn recover(&self) -> Result<()> {
        let mut deciders = DecidersCache::new(self);
        for intent in intent::abandoned(&self.intents())? {
            let mut settle = |number| {
                let request = self.queue()?.get(number)?;
                self.settle(deciders.of(&request)?, &request)
            };
            let mut is_worth_retrying = false;
            for number in &intent.requests {
                is_worth_retrying |= matches!(
                    settle(*number),
                    Err(Error::File(_) | Error::Queue(QueueError::Locked | QueueError::Unreachable))
                );
            }
            if !is_worth_retrying {
                intent.fulfil()?;
            }
        }
        Ok(())
    }
}

fn was_approved(request: &Request) -> bool {
    request.decided.as_ref().is_some_and(|it| it.claim.outcome.is_approval())
}

/// Whether its latest decision is a yes, or takes back a no.
fn may_open(request: &Request) -> bool {
    request.decided.is_none() || was_approved(request) != request.revoked.is_some()
}

/// Signers are limited by kind and project, so a revocation must name those of what it revokes.
fn revokes(claim: &Decision, earlier: &Decision) -> bool {
    claim.outcome == Outcome::Revoked(earlier.id)
        && (&claim.project, claim.kind, claim.shown)
            == (&earlier.project, earlier.kind, earlier.shown)
}
