//! What has been used or revoked. It is counted by the decision's id, both in a tally file and in
//! the log, so copying a grant gives nothing, and neither does losing one of the two.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sign::{Approval, Decision, Outcome, Verified};
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{FileError, Id, Version};

use super::{CLOCK_SLACK, Grants, Held};
use crate::{LogEntry, LogStatus};

#[derive(Serialize, Deserialize)]
struct Tally {
    version: Version,
    uses: u32,
    revoked: bool,
}

impl Tally {
    fn leaves_a_use(&self, decision: &Decision) -> bool {
        !self.revoked && most_uses(decision).is_none_or(|most| self.uses < most)
    }
}

fn most_uses(decision: &Decision) -> Option<u32> {
    match &decision.outcome {
        Outcome::Approved(Approval::Grant(grant)) => grant.uses.map(u32::from),
        Outcome::Killed { .. } => None,
        _ => Some(1),
    }
}

/// From when the log may speak of a decision.
fn earliest(verified: &Verified) -> Timestamp {
    verified.made().checked_sub(CLOCK_SLACK).unwrap_or(Timestamp::MIN)
}

impl Grants {
    fn tally_file(&self, decision: Id) -> PathBuf {
        self.folder.join(format!("tallies/{decision}.json"))
    }

    /// What the log says about `subject` since `verified` was signed.
    pub(super) fn logged(
        &self,
        subject: Id,
        verified: &Verified,
    ) -> Result<Vec<LogEntry>, FileError> {
        Ok(self.log.about([subject], earliest(verified))?.remove(&subject).unwrap_or_default())
    }

    /// Those of the decisions that have a use left. The log is read once for all of them.
    pub(super) fn standing(&self, all: Vec<Held>) -> Result<Vec<Held>, FileError> {
        let Some(since) = all.iter().map(|it| earliest(&it.verified)).min() else { return Ok(all) };
        let logged = self.log.about(all.iter().map(|it| it.verified.decision().id), since)?;
        let mut standing = Vec::new();
        for held in all {
            let decision = held.verified.decision();
            let entries = logged.get(&decision.id).map_or(&[][..], Vec::as_slice);
            if self.tally_with(decision.id, entries)?.leaves_a_use(decision) {
                standing.push(held);
            }
        }
        Ok(standing)
    }

    fn tally(&self, verified: &Verified) -> Result<Tally, FileError> {
        let id = verified.decision().id;
        self.tally_with(id, &self.logged(id, verified)?)
    }

    fn tally_with(&self, id: Id, logged: &[LogEntry]) -> Result<Tally, FileError> {
        let kept: Option<Tally> = load_json(&self.tally_file(id))?;
        let (uses, revoked) = kept.map_or((0, false), |kept| (kept.uses, kept.revoked));
        let count = |status| logged.iter().filter(|entry| entry.to == status).count();
        Ok(Tally {
            version: Version,
            uses: uses.max(count(LogStatus::Used).try_into().unwrap_or(u32::MAX)),
            revoked: revoked || count(LogStatus::Revoked) > 0,
        })
    }

    pub(super) fn stands(&self, verified: &Verified) -> Result<bool, FileError> {
        Ok(self.tally(verified)?.leaves_a_use(verified.decision()))
    }

    /// Whether the log shows that the decision has let something through.
    pub fn was_used(&self, verified: &Verified) -> Result<bool, FileError> {
        let logged = self.logged(verified.decision().id, verified)?;
        Ok(logged.iter().any(|entry| entry.to == LogStatus::Used))
    }

    /// Takes one use, durably, and logs `entry` for it. False if someone else took the last one.
    pub fn spend(&self, held: &Held, entry: &LogEntry) -> Result<bool, FileError> {
        let decision = held.verified.decision();
        let _lock = self.lock()?;
        let mut tally = self.tally(&held.verified)?;
        if !tally.leaves_a_use(decision) {
            return Ok(false);
        }
        if most_uses(decision).is_some() {
            tally.uses += 1;
            store_json(&self.tally_file(decision.id), &tally)?;
        }
        self.log.append(entry)?;
        if !tally.leaves_a_use(decision) {
            files::remove(&held.file)?;
        }
        Ok(true)
    }

    /// Remembers that a verified decision revokes or supersedes this one, so that it stays closed
    /// in a checkout that lacks the record which says so.
    pub fn close(&self, decision: Id) -> Result<(), FileError> {
        let _lock = self.lock()?;
        self.mark_revoked(decision)
    }

    /// A tally that cannot be read closes too.
    pub fn is_closed(&self, decision: Id) -> bool {
        let kept = load_json::<Tally>(&self.tally_file(decision));
        !kept.is_ok_and(|kept| kept.is_none_or(|tally| !tally.revoked))
    }

    pub(super) fn mark_revoked(&self, decision: Id) -> Result<(), FileError> {
        let file = self.tally_file(decision);
        let uses = load_json::<Tally>(&file).ok().flatten().map_or(0, |kept| kept.uses);
        store_json(&file, &Tally { version: Version, uses, revoked: true })
    }
}
