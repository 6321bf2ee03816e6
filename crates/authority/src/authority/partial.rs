//! Approvals that still lack a signer.

use vetogate_sign::{Approval, Cover, Decision, Outcome, Proof, Quorum, RequestBody};

use super::Authority;

impl Authority {
    /// The approval in `proof`, if a real signer began it for `shown` and it has not expired. A
    /// person cannot read a digest, so one that is not the request's would have them sign for
    /// something that they never saw.
    pub fn joinable(&self, shown: &RequestBody, proof: &Proof) -> Option<Decision> {
        let (verified, now) =
            (self.trust.verify(proof, &Quorum::ONE).ok()?, self.store.system.now());
        let is_joinable = match &verified.decision().outcome {
            Outcome::Approved(Approval::Grant(grant)) => {
                let is_as_shown = match &grant.covers {
                    Cover::Digest(digest) => *digest == shown.content.digest(),
                    Cover::Scopes(scopes) => *scopes == shown.scopes,
                };
                is_as_shown && grant.expires > now
            }
            Outcome::Approved(Approval::Answers(_)) => true,
            other => Outcome::approve(shown, now).is_ok_and(|plain| plain == *other),
        };
        is_joinable.then(|| verified.decision().clone())
    }
}
