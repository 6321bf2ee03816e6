//! Building the index, the vetoes and the tallies from the log and the approvals' files.
//!
//! It runs when `grants/` lacks its marker: in a state folder that version 0.2.0 wrote, which kept
//! kills among the approvals or only in the queue, and after the whole of `grants/` was lost.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;
use vetogate_sign::{Bars, Decision, Kind, Outcome, Proof};
use vetogate_sys::{FileError, Id, Version, files};

use super::{Decided, Store, Subject};
use crate::statements::StoredProof;
use crate::{LogEntry, LogStatus, items};

/// What the log says of the decisions that may still matter.
#[derive(Default)]
struct History {
    uses: HashMap<Id, u32>,
    revocations: Vec<(Id, Option<Decision>)>,
    vetoes: HashMap<Id, Decided>,
}

impl Store {
    pub(super) fn rebuild_if_needed(&self) -> Result<(), FileError> {
        let marker = self.system.state.grants().join("indexed.json");
        if marker.exists() {
            return Ok(());
        }
        let _lock = self.lock()?;
        if marker.exists() {
            return Ok(());
        }
        let mut history = History::default();
        self.log
            .each_about_a_decision(|offset, entry| self.read_entry(&mut history, offset, entry))?;
        self.restore(&history)?;
        for file in self.approvals.all_files()? {
            self.take_over(&file, &history)?;
        }
        files::store_json(&marker, &json!({ "version": Version }))
    }

    fn read_entry(&self, history: &mut History, offset: u64, entry: LogEntry) {
        let Some(id) = entry.decision else { return };
        let stored = entry.statement.as_ref().and_then(|it| StoredProof::deserialize(it).ok());
        let proof = stored.and_then(|it| self.approvals.statements.load(&it).ok());
        if entry.statement.is_some() {
            // Without it the decision may be logged a second time, and no more than that.
            let _ = self.log.mark(&entry, offset);
        }
        let claim = proof.as_ref().and_then(Proof::claim);
        let is_live = |it: &Decision| {
            it.grant().is_some_and(|it| it.uses.is_some() && self.system.now() < it.expires)
        };
        match (entry.from, entry.to) {
            (_, LogStatus::Approved) if claim.is_none_or(is_live) => {
                history.uses.entry(id).or_default();
            }
            (LogStatus::Approved, LogStatus::Used | LogStatus::Denied) => {
                history.uses.entry(id).and_modify(|uses| *uses += 1);
            }
            (_, LogStatus::Revoked) => history.revocations.push((id, claim.cloned())),
            (_, LogStatus::Killed | LogStatus::SentBack) => {
                let veto = proof.and_then(|it| decided(&it, &entry.actor, &entry.item));
                history.vetoes.extend(veto.map(|veto| (id, veto)));
            }
            _ => {}
        }
    }

    fn restore(&self, history: &History) -> Result<(), FileError> {
        for (id, uses) in &history.uses {
            self.tallies.update(*id, |tally| tally.uses = tally.uses.max(*uses))?;
        }
        for (id, revocation) in &history.revocations {
            self.tallies.update(*id, |tally| match revocation {
                Some(revocation) => tally.revoke(revocation),
                None => tally.revoked = true,
            })?;
        }
        history.vetoes.values().try_for_each(|veto| self.restore_kill(veto))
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
    fn take_over(&self, file: &std::path::Path, history: &History) -> Result<(), FileError> {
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

    /// In a project with a remote inbox every call went there, and any document that has a note.
    fn note_if_remote(&self, approval: &Decision) -> Result<(), FileError> {
        let (state, project) = (&self.system.state, &approval.project);
        let has_note = |number| state.relayed_request(project, number, approval.shown).exists();
        let is_remote = state.remote(project).exists()
            && (approval.kind == Kind::Call || approval.request.is_some_and(has_note));
        let remote = approval.request.filter(|_| is_remote);
        self.tallies.update(approval.id, |tally| tally.remote = tally.remote.or(remote))
    }
}

fn decided(proof: &Proof, names: &str, consequence: &str) -> Option<Decided> {
    Some(Decided {
        decision: proof.claim()?.clone(),
        signers: names.split(", ").map(str::to_owned).collect(),
        made: proof.signed.first()?.statement.made(),
        consequence: consequence.to_owned(),
    })
}
