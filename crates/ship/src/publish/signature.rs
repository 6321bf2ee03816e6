//! Getting the final signature for a release: one that was given earlier, or one given now at the
//! prompt or in an inbox.

use vetogate_authority::items::{ApprovedRelease, ReleaseRequest};
use vetogate_authority::{ItemDecisions, ItemStatus, Permit};
use vetogate_sign::{Kind, RequestBody, RequestState};

use super::error::{PublishError, Result};
use super::operator::PublishEvent;
use super::steps::Publication;
use crate::release::{Frozen, Shipping, is_rebuild, told};

impl Publication<'_> {
    /// Uses up the approval. The inner error is the number of a request that still waits.
    pub(super) fn obtain_permit(
        &mut self,
        frozen: &mut Frozen,
        shown: &RequestBody,
    ) -> Result<Result<Permit<ApprovedRelease>, u64>> {
        let shipping = Shipping(self.filing);
        match latest_alike(&shipping.decisions(&self.item)?, shown) {
            Some(status) if status.is_approval_in_force() => {
                self.operator
                    .tell(PublishEvent::AlreadySigned { item: &self.item.name, status })?;
            }
            // Reusing a request that waits leaves no second one behind in the inbox.
            Some(ItemStatus {
                state: RequestState::Waiting, submission: Some(waiting), ..
            }) => {
                self.ask(frozen, &waiting.shown)?;
            }
            _ => self.ask(frozen, shown)?,
        }

        let (item, decisions) = (&self.item, shipping.decisions(&self.item)?);
        let status = latest_alike(&decisions, shown).ok_or(PublishError::RequestEnded)?;
        if status.state == RequestState::Waiting {
            return Ok(Err(status.number));
        }
        if !status.is_approval_in_force() {
            return Err(PublishError::Rejected { item: item.name.clone(), decision: told(status) });
        }
        let permit =
            shipping.permit(item, status, "ships it")?.ok_or(PublishError::UsedElsewhere)?;
        // An approval from the final gate would let a script publish the same bytes a second time.
        let is_from_final_gate = |status: &&ItemStatus| {
            let request = status.submission.as_ref().map(|it| it.release_request());
            request.is_some_and(|it| {
                it.covers() == Some(&permit.fingerprint) && it.publishing().is_none()
            })
        };
        for other in decisions.all().filter(is_from_final_gate) {
            drop(shipping.permit(item, other, "ships it")?);
        }
        Ok(Ok(permit))
    }

    /// The copy that was approved since the last run, if `fresh` is a new build of the same site.
    /// Many generators stamp the time into their output, so no second build would fit a signature.
    pub(super) fn approved_build(
        &self,
        fresh: &Frozen,
        publishing: &str,
    ) -> Result<Option<Frozen>> {
        let decisions = Shipping(self.filing).decisions(&self.item)?;
        let status = decisions.latest(|it| it.publishing() == Some(publishing));
        let signed =
            status.filter(|it| it.is_approval_in_force()).and_then(|it| it.submission.as_ref());
        let copy = signed.and_then(|it| self.item.copy(it.release_request().fingerprint()?));
        let copy = copy.filter(|copy| copy.manifest != fresh.manifest && is_rebuild(copy, fresh));
        if copy.is_some() {
            self.operator.tell(PublishEvent::UsesApprovedBuild)?;
        }
        Ok(copy)
    }

    fn ask(&mut self, frozen: &mut Frozen, shown: &RequestBody) -> Result<()> {
        let (filing, mut signers) = (self.filing, self.filing.project.trust().signers);
        signers.retain(|signer| signer.may_sign(Kind::Release));
        if self.operator.signs_here(&signers)? {
            let file = || Ok(filing.requests.file_here(shown)?);
            self.item.submit(frozen, shown, filing.system.now(), file)?;
            return self.operator.sign(shown).map_err(PublishError::NotSigned);
        }
        let request = Shipping(filing).submit(&mut self.item, frozen, shown)?;
        if !self.options.wait.is_zero() {
            self.operator.tell(PublishEvent::WaitingInInbox { request })?;
            filing.wait(request, shown, self.options.wait)?;
        }
        Ok(())
    }
}

/// The latest request about the same bytes, published in the same way.
fn latest_alike<'a>(decisions: &'a ItemDecisions, shown: &RequestBody) -> Option<&'a ItemStatus> {
    let wanted = ReleaseRequest(shown);
    decisions.latest(|it| {
        it.kind() == Kind::Release
            && it.covers() == wanted.covers()
            && it.publishing() == wanted.publishing()
    })
}
