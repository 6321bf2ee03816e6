//! Whether a yes or a no stands. Every other part of Vetogate asks here.

mod admit;
mod calls;
mod disclosures;
mod items;
mod listing;
mod partial;
mod proposals;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::SignedDuration;
use vetogate_sign::{
    Bars, Gives, Outcome, Quorum, RequestBody, RequestReport, RequestState, Trust, Verified,
};
use vetogate_sys::{Digest, FileError, Id, System};

pub use admit::{DecisionSource, RequestSummary};
pub use calls::{AllowedCall, CallAnswer, CallObjection, CallRequest};
pub use disclosures::{DISCLOSED_TEXT, Disclosure};
pub use items::{ItemDecisions, ItemStatus};
pub use listing::Damage;

use crate::decisions::RecordOrigin;
use crate::store::{Decided, Store, Subject};
use crate::{AuthorityError, DecisionStatus, LogEntry, ProjectPolicy, RequestStatus};

/// How far a signer's clock may be ahead of this machine's.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(10);

/// The decisions of one project.
#[derive(Debug)]
pub struct Authority {
    store: Store,
    trust: Trust,
    /// `None` where decisions are only carried, for an agent on another machine.
    home: Option<Home>,
    /// The approvals that their remote inbox has confirmed to this very value.
    confirmed: Mutex<HashSet<Id>>,
}

#[derive(Debug)]
struct Home {
    root: Option<PathBuf>,
    /// How long a call that was sent back waits for the agent to hear of it.
    sent_back_lasts: Duration,
}

/// An approval whose signatures verify against the accepted policy.
#[derive(Debug, Clone)]
pub struct VerifiedApproval {
    verified: Verified,
    consequence: String,
    /// The digest of the content that the person saw.
    about: Digest,
}

impl VerifiedApproval {
    pub fn decided(&self) -> Decided {
        Decided::of(&self.verified, &self.consequence)
    }

    fn id(&self) -> Id {
        self.verified.decision().id
    }
}

impl Authority {
    pub fn of(system: &System, project: &ProjectPolicy) -> Result<Self, FileError> {
        let home =
            Home { root: project.root.clone(), sent_back_lasts: project.policy.approvals().lasts };
        Ok(Self { home: Some(home), ..Self::carrying(system, project.trust())? })
    }

    /// For decisions that take effect elsewhere. It verifies and logs them, and permits nothing.
    pub fn carrying(system: &System, trust: Trust) -> Result<Self, FileError> {
        Ok(Self { store: Store::open(system)?, trust, home: None, confirmed: Mutex::default() })
    }

    pub fn trust(&self) -> &Trust {
        &self.trust
    }

    /// What has become of a request. Fails if the report holds a proof that does not verify.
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
        let verified = self.trust.verify_for(proof, shown)?;
        let (state, status) =
            (verified.decision().outcome.state(), self.status_of(shown, &verified)?);
        Ok(RequestStatus { number, state, status, decided: Some((verified, proof.clone())) })
    }

    fn status_of(
        &self,
        shown: &RequestBody,
        verified: &Verified,
    ) -> Result<DecisionStatus, FileError> {
        let (decision, system) = (verified.decision(), &self.store.system);
        let rules = decision.kind.rules();
        Ok(match &decision.outcome {
            Outcome::Revoked(_) => DecisionStatus::Revoked,
            Outcome::Approved(_) if !rules.approval.is_grant() => DecisionStatus::Used,
            Outcome::Killed { .. } if rules.kill == Bars::Nothing => DecisionStatus::Used,
            Outcome::SentBack if rules.kill != Bars::Targets => DecisionStatus::Used,
            _ if self.home.is_none() => DecisionStatus::Elsewhere,
            Outcome::Killed { .. } | Outcome::SentBack => {
                self.veto_status(&Decided::of(verified, ""))?
            }
            Outcome::Approved(_) => match self.approval_status(verified)? {
                DecisionStatus::InForce if rules.approval == Gives::OpenPaths => {
                    let is_intact = RecordOrigin::has_intact_record(system, shown, decision.id);
                    if is_intact { DecisionStatus::InForce } else { DecisionStatus::NoLongerFits }
                }
                DecisionStatus::InForce if self.approval(decision.id)?.is_none() => {
                    DecisionStatus::Void
                }
                DecisionStatus::InForce if self.store.approvals.is_misfit(decision.id) => {
                    DecisionStatus::NoLongerFits
                }
                status => status,
            },
        })
    }

    /// The one rule for every approval that holds a grant.
    fn approval_status(&self, verified: &Verified) -> Result<DecisionStatus, FileError> {
        let Some(grant) = verified.decision().grant() else { return Ok(DecisionStatus::Void) };
        let (tally, now) =
            (self.store.tallies.get(verified.decision().id)?, self.store.system.now());
        Ok(if grant.uses.is_some_and(|most| tally.uses >= most.get()) {
            DecisionStatus::Used
        } else if tally.misfit {
            DecisionStatus::NoLongerFits
        } else if tally.superseded {
            DecisionStatus::Replaced
        } else if tally.revoked {
            DecisionStatus::Revoked
        } else if now >= grant.expires {
            DecisionStatus::Expired
        } else if self.is_postdated(verified) {
            DecisionStatus::Void
        } else {
            DecisionStatus::InForce
        })
    }

    /// An approval from the future would outlast its term, or come back after its end.
    fn is_postdated(&self, verified: &Verified) -> bool {
        self.store.system.now().duration_until(verified.made()) > CLOCK_SLACK
    }

    /// The one rule for every no. A kill has no end: only its revocation lifts it.
    fn veto_status(&self, veto: &Decided) -> Result<DecisionStatus, FileError> {
        let tally = self.store.tallies.get(veto.decision.id)?;
        let lasts = self.home.as_ref().map_or(Duration::ZERO, |home| home.sent_back_lasts);
        let has_lapsed =
            veto.made.checked_add(lasts).is_ok_and(|end| end <= self.store.system.now());
        Ok(match veto.decision.outcome {
            _ if tally.lifts(&veto.decision) => DecisionStatus::Revoked,
            Outcome::SentBack if tally.uses > 0 => DecisionStatus::Used,
            Outcome::SentBack if has_lapsed => DecisionStatus::Expired,
            _ => DecisionStatus::InForce,
        })
    }

    fn vetoes_in_force(&self, subject: Subject<'_>) -> Result<Vec<Decided>, FileError> {
        let mut in_force = Vec::new();
        for veto in self.store.vetoes.about(&self.trust.project, subject)? {
            if self.veto_status(&veto)? == DecisionStatus::InForce {
                in_force.push(veto);
            }
        }
        Ok(in_force)
    }

    /// The stored approval with this id, if its signatures verify. It may be used up or revoked.
    fn approval(&self, id: Id) -> Result<Option<VerifiedApproval>, FileError> {
        let Some((stored, proof)) = self.store.approvals.get(&self.trust.project, id)? else {
            return Ok(None);
        };
        let verified = self.trust.verify(&proof, &Quorum::ONE).ok();
        let verified = verified.filter(|it| it.decision().id == id && self.home.is_some());
        Ok(verified.map(|verified| VerifiedApproval {
            verified,
            consequence: stored.consequence,
            about: stored.about,
        }))
    }

    /// Whether it can be used now. One from a remote inbox may have been revoked there, so it
    /// counts only once that inbox has confirmed it.
    fn is_usable(&self, approval: &VerifiedApproval) -> Result<bool, FileError> {
        Ok(self.approval_status(&approval.verified)? == DecisionStatus::InForce
            && (self.confirmed().contains(&approval.id())
                || self.store.tallies.get(approval.id())?.remote.is_none()))
    }

    fn confirmed(&self) -> MutexGuard<'_, HashSet<Id>> {
        self.confirmed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes one use, durably, and logs `entry` for it. False if it cannot be used any more.
    fn spend(&self, approval: &VerifiedApproval, entry: &LogEntry) -> Result<bool, FileError> {
        let _lock = self.store.lock()?;
        if !self.is_usable(approval)? {
            return Ok(false);
        }
        let decision = approval.verified.decision();
        if decision.grant().is_some_and(|grant| grant.uses.is_some()) {
            self.store.tallies.update(decision.id, |tally| tally.uses += 1)?;
        }
        let about =
            LogEntry { request: decision.request, decision: Some(decision.id), ..entry.clone() };
        self.store.log.append(&about)?;
        if self.approval_status(&approval.verified)? == DecisionStatus::Used {
            self.store.approvals.remove(&self.trust.project, decision.id)?;
        }
        Ok(true)
    }
}
