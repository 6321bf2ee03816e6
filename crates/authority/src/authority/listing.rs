//! All of a project's decisions at once: for listing, revoking, checking and tidying.

use std::path::PathBuf;

use jiff::Timestamp;
use vetogate_sign::{Outcome, Proof, Quorum, Refusal};
use vetogate_sys::{FileError, Id, Mirrored, System};

use super::Authority;
use crate::DecisionStatus;
use crate::store::{Decided, Store};

/// A stored decision that is not as it was written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Damage {
    /// One copy of a no. The other holds, and the next reading restores it.
    OneCopy(PathBuf),
    /// Both copies of a no, which blocks whatever that may be about.
    BothCopies([PathBuf; 2]),
    /// An approval, which gives nothing now.
    Approval(PathBuf),
}

impl Authority {
    /// The approvals and kills that are in force, oldest first.
    pub fn in_force(&self) -> Result<Vec<Decided>, FileError> {
        let mut all = Vec::new();
        for file in self.store.approvals.files_of(&self.trust.project)? {
            let id = file.file_stem().and_then(|name| name.to_str()?.parse::<Id>().ok());
            if let Some(approval) = id.map(|id| self.approval(id)).transpose()?.flatten()
                && self.approval_status(&approval.verified)? == DecisionStatus::InForce
            {
                all.push(approval.decided());
            }
        }
        for veto in self.store.vetoes.of_project(&self.trust.project)? {
            if veto.decision.outcome != Outcome::SentBack
                && self.veto_status(&veto)? == DecisionStatus::InForce
            {
                all.push(veto);
            }
        }
        all.extend(self.released_texts()?);
        all.sort_by_key(|it| (it.made, it.decision.request, it.decision.id.to_string()));
        all.dedup_by_key(|it| it.decision.id);
        Ok(all)
    }

    pub fn damage(&self) -> Result<Vec<Damage>, FileError> {
        let (store, project) = (&self.store, &self.trust.project);
        let (unsound, unreadable) =
            (store.vetoes.unsound(project)?, store.vetoes.unreadable(project)?);
        let of = |file: &Mirrored| match unreadable.iter().any(|it| it.path() == file.path()) {
            true => Damage::BothCopies(file.paths().clone()),
            false => Damage::OneCopy(file.path().to_owned()),
        };
        let mut damage: Vec<_> = unsound.iter().map(of).collect();
        for file in store.approvals.files_of(project)? {
            let is_whole = store.approvals.read(&file)?.is_some_and(|it| self.is_as_signed(&it.1));
            if !is_whole && file.exists() {
                damage.push(Damage::Approval(file));
            }
        }
        Ok(damage)
    }

    /// Whether the proof verifies, or fails only because the list of signers has changed.
    fn is_as_signed(&self, proof: &Proof) -> bool {
        matches!(
            self.trust.verify(proof, &Quorum::ONE),
            Ok(_) | Err(Refusal::Unlisted | Refusal::Kind { .. } | Refusal::SharedKey(..))
        )
    }

    /// Removes the files of the approvals that had expired by `then`, in every project.
    pub fn tidy(system: &System, then: Timestamp) -> Result<(), FileError> {
        if !system.state.grants().exists() {
            return Ok(());
        }
        let store = Store::open(system)?;
        let _lock = store.lock()?;
        store.approvals.tidy(then)
    }
}
