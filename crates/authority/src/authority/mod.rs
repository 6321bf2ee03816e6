//! Whether a yes or a no stands. Every other part of Vetogate asks here.

mod admit;
mod calls;
mod disclosures;
mod items;
mod listing;
mod partial;
mod proposals;
mod statuses;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use vetogate_sign::{Gives, Outcome, Quorum, RequestBody, Trust, Verified};
use vetogate_sys::{Digest, FileError, Id, System};

pub use admit::{DecisionSource, RequestSummary};
pub use calls::{AllowedCall, CallAnswer, CallObjection, CallRequest};
pub use disclosures::{DISCLOSED_TEXT, Disclosure};
pub use items::{ItemDecisions, ItemStatus};
pub use listing::Damage;

use crate::status::counts_from;
use crate::store::{Decided, Store, Subject};
use crate::{DecisionStatus, LogEntry, ProjectPolicy};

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
    /// The longest that a plan, an override or a code review lasts, whatever it was signed for.
    record_lasts: Duration,
    zone_quorum: Quorum,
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
        let home = Home {
            root: project.root.clone(),
            sent_back_lasts: project.policy.approvals().lasts,
            record_lasts: project.policy.decisions().lasts,
            zone_quorum: project.policy.zone_quorum(),
        };
        Ok(Self { home: Some(home), ..Self::carrying(system, project.trust())? })
    }

    /// For decisions that take effect elsewhere. It verifies and logs them, and permits nothing.
    pub fn carrying(system: &System, trust: Trust) -> Result<Self, FileError> {
        Ok(Self { store: Store::open(system)?, trust, home: None, confirmed: Mutex::default() })
    }

    pub fn trust(&self) -> &Trust {
        &self.trust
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
        } else if now >= grant.expires.min(self.latest_end(verified)) {
            DecisionStatus::Expired
        } else if self.is_postdated(verified) {
            DecisionStatus::Void
        } else {
            DecisionStatus::InForce
        })
    }

    fn latest_end(&self, verified: &Verified) -> Timestamp {
        let gives = verified.decision().kind.rules().approval;
        let home =
            self.home.as_ref().filter(|_| matches!(gives, Gives::ManyUses | Gives::OpenPaths));
        home.and_then(|it| verified.made().checked_add(it.record_lasts).ok())
            .unwrap_or(Timestamp::MAX)
    }

    fn is_postdated(&self, verified: &Verified) -> bool {
        self.store.system.now() < counts_from(verified.made())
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

    /// The stored approval with this id, if it covers `shown` and can be used now.
    fn usable_approval(
        &self,
        id: Id,
        shown: &RequestBody,
    ) -> Result<Option<VerifiedApproval>, FileError> {
        let now = self.store.system.now();
        match self.approval(id)?.filter(|it| it.verified.grant_for(shown, now).is_ok()) {
            Some(approval) if self.is_usable(&approval)? => Ok(Some(approval)),
            _ => Ok(None),
        }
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
