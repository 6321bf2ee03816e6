//! Building the index, the vetoes and the tallies from the log and the approvals' files.
//!
//! It runs when `grants/` lacks a sound marker: in a state folder that version 0.2.0 wrote, which kept
//! kills among the approvals or only in the queue, and after the whole of `grants/` was lost.

use std::path::Path;

use serde::{Deserialize, Serialize};
use vetogate_sign::{Bars, Decision, Kind, Outcome, Proof};
use vetogate_sys::{FileError, Version, files};

use super::history::{History, decided};
use super::{Decided, Store, Subject};
use crate::statements::StoredProof;
use crate::{Accepted, LogEntry, RemoteState, items};

/// Its version is that of the layout of `grants/`.
#[derive(Serialize, Deserialize)]
struct Marker {
    version: Version,
}

impl Store {
    /// Each step may be repeated, so the next process finishes what a killed one began.
    pub(super) fn rebuild_if_needed(&self) -> Result<(), FileError> {
        let marker = self.system.state.grants().join("indexed.json");
        let is_built = || files::load_if_sound::<Marker>(&marker).map(|it| it.is_some());
        if is_built()? {
            return Ok(());
        }
        let _lock = self.lock()?;
        if is_built()? {
            return Ok(());
        }
        let history = self.read_history()?;
        self.restore(&history)?;
        for file in self.approvals.all_files()? {
            self.take_over(&file, &history)?;
        }
        files::store_json(&marker, &Marker { version: Version })
    }

    fn read_history(&self) -> Result<History, FileError> {
        let (mut history, now) = (History::default(), self.system.now());
        // A server logs what it carries for other machines with no project folder. Decisions under
        // the user's own policy have none either, so if that cannot be read, all of them count.
        let user = Accepted::load(&self.system, Accepted::USER).map(|it| Some(it?.project));
        let was_carried = |entry: &LogEntry, claim: &Decision| {
            entry.project.is_none()
                && user.as_ref().is_ok_and(|it| it.as_ref() != Some(&claim.project))
        };
        self.log.each_about_a_decision(|offset, entry| {
            let stored = entry.statement.as_ref().and_then(|it| StoredProof::deserialize(it).ok());
            let proof = stored.and_then(|it| self.approvals.statements.load(&it).ok());
            if entry.statement.is_some() {
                // Without it the decision may be logged a second time, and no more than that.
                let _ = self.log.mark(&entry, offset);
            }
            if !proof.as_ref().and_then(Proof::claim).is_some_and(|it| was_carried(&entry, it)) {
                history.add(&entry, proof.as_ref(), now);
            }
        })?;
        Ok(history)
    }

    fn restore(&self, history: &History) -> Result<(), FileError> {
        for (id, uses) in &history.uses {
            self.tallies.update(*id, |tally| tally.uses = tally.uses.max(*uses))?;
        }
        // Version 0.2.0 counted these as used, which now says that the edit was made.
        for id in &history.misfits {
            self.tallies.update(*id, |tally| (tally.uses, tally.misfit) = (0, true))?;
        }
        for (id, revocation) in &history.revocations {
            self.tallies.update(*id, |tally| match revocation {
                Some(revocation) => tally.revoke(revocation),
                None => tally.revoked = true,
            })?;
        }
        self.tallies.mirror_revoked()?;
        let mut vetoes = history.vetoes.values();
        vetoes.try_for_each(|veto| match self.tallies.is_revoked_unnamed(veto.decision.id) {
            true => Ok(()),
            false => self.restore_kill(veto),
        })
    }

    fn restore_kill(&self, kill: &Decided) -> Result<(), FileError> {
        let Decision { outcome, kind, project, shown, .. } = &kill.decision;
        let Outcome::Killed { session, .. } = outcome else { return Ok(()) };
        match kind.rules().kill {
            Bars::Nothing => Ok(()),
            Bars::Targets => self.vetoes.put(Subject::Session(session.as_deref()), kill.clone()),
            Bars::Item => match items::submitted_as(&self.system, project, *shown)? {
                Some(item) => self.vetoes.put(Subject::Item(&item), kill.clone()),
                None => Ok(()),
            },
        }
    }

    /// Indexes an approval's file, or moves a no from such a file to the vetoes.
    fn take_over(&self, file: &Path, history: &History) -> Result<(), FileError> {
        let Some((stored, proof)) = self.approvals.read(file)? else { return Ok(()) };
        let Some(unnamed) = decided(&proof, "a signer", &stored.consequence) else { return Ok(()) };
        let found = history.vetoes.get(&proof.decision).unwrap_or(&unnamed);
        match &found.decision.outcome {
            Outcome::Approved(_) => {
                self.note_if_remote(&found.decision)?;
                return self.approvals.index(&found.decision, &stored);
            }
            Outcome::SentBack => self.vetoes.put(Subject::Call(stored.about), found.clone())?,
            Outcome::Killed { .. } => self.restore_kill(found)?,
            Outcome::Revoked(_) => {}
        }
        files::remove(file)
    }

    /// A request with a note went to a remote inbox. In a project that has one, so did every call.
    fn note_if_remote(&self, approval: &Decision) -> Result<(), FileError> {
        let (state, project) = (&self.system.state, &approval.project);
        let has_inbox = state.remote(project).exists();
        if has_inbox && !state.remote_state(project).exists() {
            RemoteState::set_paused(&self.system, project, false)?;
        }
        let remote = approval.request.filter(|number| {
            (has_inbox && approval.kind == Kind::Call)
                || state.relayed_request(project, *number, approval.shown).exists()
        });
        self.tallies.update(approval.id, |tally| tally.remote = tally.remote.or(remote))
    }
}
