//! What the log says of the decisions that may still matter.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use vetogate_sign::{Decision, Kind, Proof};
use vetogate_sys::Id;

use super::Decided;
use crate::{LogEntry, LogStatus};

#[derive(Default)]
pub(super) struct History {
    /// Of the approvals whose uses are counted, and that have not expired.
    pub uses: HashMap<Id, u32>,
    proposals: HashSet<Id>,
    /// The approved proposals whose edit no longer fitted its file.
    pub misfits: Vec<Id>,
    /// With the revocation itself, if its statement can still be read.
    pub revocations: Vec<(Id, Option<Decision>)>,
    pub vetoes: HashMap<Id, Decided>,
}

impl History {
    /// `proof` is the entry's statement.
    pub fn add(&mut self, entry: &LogEntry, proof: Option<&Proof>, now: Timestamp) {
        let Some(id) = entry.decision else { return };
        let claim = proof.and_then(Proof::claim);
        let is_live =
            |it: &Decision| it.grant().is_some_and(|it| it.uses.is_some() && now < it.expires);
        match (entry.from, entry.to) {
            (_, LogStatus::Approved) if claim.is_some_and(|it| it.kind == Kind::Proposal) => {
                self.proposals.insert(id);
                self.uses.entry(id).or_default();
            }
            (_, LogStatus::Approved) if claim.is_none_or(is_live) => {
                self.uses.entry(id).or_default();
            }
            (LogStatus::Approved, LogStatus::Denied) if self.proposals.contains(&id) => {
                self.misfits.push(id);
            }
            (LogStatus::Approved, LogStatus::Used | LogStatus::Denied) => {
                self.uses.entry(id).and_modify(|uses| *uses += 1);
            }
            (_, LogStatus::Revoked) => self.revocations.push((id, claim.cloned())),
            (_, LogStatus::Killed | LogStatus::SentBack) => {
                let veto = proof.and_then(|it| decided(it, &entry.actor, &entry.item));
                self.vetoes.extend(veto.map(|veto| (id, veto)));
            }
            _ => {}
        }
    }
}

pub(super) fn decided(proof: &Proof, names: &str, consequence: &str) -> Option<Decided> {
    Some(Decided {
        decision: proof.claim()?.clone(),
        signers: names.split(", ").map(str::to_owned).collect(),
        made: proof.signed.first()?.statement.made(),
        consequence: consequence.to_owned(),
    })
}
