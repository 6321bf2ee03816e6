//! The one use of a proposal's approval.

use vetogate_sign::RequestBody;
use vetogate_sys::{FileError, Id};

use super::{Authority, VerifiedApproval};
use crate::LogEntry;

impl Authority {
    /// The approval with this id, if it lets the proposal in `shown` be applied now.
    pub fn proposal_approval(
        &self,
        id: Id,
        shown: &RequestBody,
    ) -> Result<Option<VerifiedApproval>, FileError> {
        self.usable_approval(id, shown)
    }

    /// Whether the proposal's edit has been made.
    pub fn was_applied(&self, id: Id) -> Result<bool, FileError> {
        Ok(self.store.tallies.get(id)?.uses > 0)
    }

    /// Ends the approval, and logs `entry`, which says whether the edit was made or refused. This
    /// holds also if the approval has run out since the edit.
    pub fn close_proposal(
        &self,
        id: Id,
        is_applied: bool,
        entry: &LogEntry,
    ) -> Result<(), FileError> {
        let _lock = self.store.lock()?;
        if !self.store.log.has(entry) {
            self.store.log.append_marked(entry)?;
        }
        self.store.tallies.update(id, |tally| match is_applied {
            true => tally.uses = 1,
            false => tally.misfit = true,
        })?;
        self.store.approvals.remove(&self.trust.project, id)
    }
}
