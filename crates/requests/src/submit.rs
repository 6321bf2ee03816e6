//! From a signed statement to decisions in force.
//!
//! The queue's transaction is the moment of deciding. A note of intent is on the disk before it,
//! and every step after it can be repeated, so the next process finishes what a killed one began.

use vetogate_authority::Grants;
use vetogate_queue::{Error as QueueError, Request};
use vetogate_sign::{Outcome, Proof, Refusal, Signed, Verified};

use crate::intent::{self, Intent};
use crate::{Desk, Error, Result, consequence};

impl Desk {
    /// Returns the requests as they now are, once all is on the disk. If one decision is refused,
    /// none is recorded. Submitting the same again changes nothing.
    pub async fn submit(&self, signed: &Signed) -> Result<Vec<Request>> {
        let (mut signer, mut numbers, mut revocations) = (None, Vec::new(), Vec::new());
        for claim in signed.statement.claims() {
            let request = self.queue.get(claim.request.ok_or(QueueError::Unnumbered)?).await?;
            if claim.kind != request.shown.content.kind() || claim.project != request.shown.project
            {
                return Err(Refusal::NotAsShown.into());
            }
            let authority = self.authority(&claim.project).await?;
            let name = authority.trust.signer_of(signed, claim.kind)?.to_owned();
            if *signer.get_or_insert_with(|| name.clone()) != name {
                let why = "its project knows this key by another name, so decide it on its own";
                return Err(Error::Unsuitable { number: request.number, why: why.into() });
            }
            numbers.push(request.number);
            if let (Outcome::Revoked(_), Some(project)) = (&claim.outcome, authority.project) {
                revocations.push((
                    project,
                    Proof::new(claim.id, vec![signed.clone()]),
                    request.shown,
                ));
            }
        }
        let folder = self.intents.clone();
        let noted = self.on_disk(move |system| {
            // A hook that holds a grant never opens the queue, so a revocation cannot wait for it.
            for (project, proof, shown) in &revocations {
                Grants::new(system).admit(project, proof, shown)?;
            }
            Intent::note(&folder, numbers)
        });
        let intent = noted.await?;
        let requests = self.queue.record(signed, &signer.unwrap_or_default()).await?;
        let mut failure = None;
        for request in &requests {
            failure = failure.or(self.settle(request).await.err());
        }
        failure.map_or_else(|| intent.fulfil(), Err)?;
        Ok(requests)
    }

    /// Verifies a request's decision against the accepted policy, and puts it in force unless that
    /// has happened. `None` while it is undecided.
    pub async fn settle(&self, request: &Request) -> Result<Option<Verified>> {
        let mut authority = self.authority(&request.shown.project).await?;
        // A remote agent's approval is for its own machine, even if the project is here too.
        if self.queue.came_by_token(request.number).await? {
            authority.project = None;
        }
        let request = request.clone();
        self.on_disk(move |system| {
            let (grants, shown, trust) = (Grants::new(system), &request.shown, &authority.trust);
            let root = authority.root();
            let Some(ruling) = request.ruling() else {
                let genuine = request
                    .pending
                    .iter()
                    .filter(|it| trust.verify(&it.proof, &Default::default()).is_ok());
                for ruling in genuine {
                    grants.witness(trust, root.as_deref(), &ruling.proof, shown)?;
                }
                return Ok(None);
            };
            let verified = trust.verify_for(&ruling.proof, shown)?;
            match &authority.project {
                Some(project) => drop(grants.admit(project, &ruling.proof, shown)?),
                None => grants.witness(trust, None, &ruling.proof, shown)?,
            }
            consequence::apply(system, &authority, shown, &verified, &ruling.proof)?;
            Ok(Some(verified))
        })
        .await
    }

    pub(crate) async fn recover(&self) -> Result<()> {
        for intent in intent::abandoned(&self.intents)? {
            let mut is_worth_retrying = false;
            for number in &intent.requests {
                let settled = async { self.settle(&self.queue.get(*number).await?).await };
                is_worth_retrying |= matches!(
                    settled.await,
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
