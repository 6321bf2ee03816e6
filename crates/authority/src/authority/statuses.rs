//! What has become of a request, for showing. It goes by the rules that make a permit.

use vetogate_sign::{
    Bars, Gives, Outcome, Proof, RequestBody, RequestReport, RequestState, Verified,
};
use vetogate_sys::FileError;

use super::{Authority, RequestSummary};
use crate::decisions::RecordOrigin;
use crate::store::Decided;
use crate::{AuthorityError, DecisionStatus, RequestStatus};

impl Authority {
    /// Fails if the report holds a proof that does not verify, unless that is of a no which was
    /// taken in here: such a one holds although its signer has left.
    pub fn status(
        &self,
        shown: &RequestBody,
        report: &RequestReport,
    ) -> Result<RequestStatus, AuthorityError> {
        let number = report.number;
        let Some(proof) = &report.proof else {
            let (state, status) = match report.state {
                RequestState::Expired => (RequestState::Expired, DecisionStatus::Expired),
                _ => (RequestState::Waiting, DecisionStatus::Waiting),
            };
            return Ok(RequestStatus { number, state, status, decided: None });
        };
        let verified = match self.trust.verify_for(proof, shown) {
            Ok(verified) => verified,
            Err(refusal) => {
                let veto = self.stored_veto(shown, proof)?.ok_or(refusal)?;
                let (state, status) = (veto.decision.outcome.state(), self.veto_status(&veto)?);
                return Ok(RequestStatus { number, state, status, decided: None });
            }
        };
        let (state, status) =
            (verified.decision().outcome.state(), self.status_of(shown, &verified)?);
        Ok(RequestStatus { number, state, status, decided: Some((verified, proof.clone())) })
    }

    fn status_of(
        &self,
        shown: &RequestBody,
        verified: &Verified,
    ) -> Result<DecisionStatus, FileError> {
        let decision = verified.decision();
        let rules = decision.kind.rules();
        Ok(match &decision.outcome {
            // It came too late, which must not look as if it had stopped anything.
            Outcome::Revoked(earlier) if self.store.tallies.get(*earlier)?.uses > 0 => {
                DecisionStatus::Used
            }
            Outcome::Revoked(_) => DecisionStatus::Revoked,
            Outcome::Approved(_) if !rules.approval.is_grant() => DecisionStatus::Used,
            Outcome::Killed { .. } if rules.kill == Bars::Nothing => DecisionStatus::Used,
            Outcome::SentBack if rules.kill != Bars::Targets => DecisionStatus::Used,
            _ if self.home.is_none() => DecisionStatus::Elsewhere,
            Outcome::Killed { .. } | Outcome::SentBack => {
                self.veto_status(&Decided::of(verified, ""))?
            }
            Outcome::Approved(_) if self.has_released(shown, decision.id)? => {
                DecisionStatus::InForce
            }
            Outcome::Approved(_) => match self.approval_status(verified)? {
                DecisionStatus::InForce if rules.approval == Gives::OpenPaths => {
                    let opens = self.still_opens(shown, verified);
                    if opens { DecisionStatus::InForce } else { DecisionStatus::NoLongerFits }
                }
                DecisionStatus::InForce if self.approval(decision.id)?.is_none() => {
                    DecisionStatus::Void
                }
                DecisionStatus::InForce if self.is_item_killed(shown)? => DecisionStatus::Replaced,
                DecisionStatus::InForce if self.store.approvals.is_misfit(decision.id) => {
                    DecisionStatus::NoLongerFits
                }
                status => status,
            },
        })
    }

    /// The no in `proof`, if it was taken in for `shown`.
    fn stored_veto(
        &self,
        shown: &RequestBody,
        proof: &Proof,
    ) -> Result<Option<Decided>, FileError> {
        let summary = RequestSummary::of(shown);
        let Some(subject) = proof.claim().and_then(|claim| summary.barred_by(claim)) else {
            return Ok(None);
        };
        let mut vetoes = self.store.vetoes.about(&self.trust.project, subject)?.into_iter();
        Ok(vetoes
            .find(|it| it.decision.id == proof.decision && it.decision.shown == shown.digest()))
    }

    /// Whether a plan's record is unedited, and has the signers that the zones take now.
    fn still_opens(&self, shown: &RequestBody, verified: &Verified) -> bool {
        let (signers, person) = (verified.signers(), shown.person.as_deref());
        self.home.as_ref().is_some_and(|home| home.zone_quorum.is_met_by(signers, person))
            && RecordOrigin::has_intact_record(&self.store.system, shown, verified.decision().id)
    }
}
