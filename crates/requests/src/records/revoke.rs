//! Revoking a plan or an override by its record, wherever it was signed. No queue is involved.

use vetogate_authority::decisions::{Record, Void, WrittenRecord};
use vetogate_authority::{Authority, DecisionSource, ProjectPolicy};
use vetogate_sign::{Decision, Proof, RequestBody, Signed, Signer, Trust};

use super::error::{RecordError, Result};
use super::listing::{ListedRecord, named};
use crate::Filing;

/// A revocation that still lacks its signature.
pub struct RecordRevocation {
    /// What it takes back.
    pub record: ListedRecord,
    pub decision: Decision,
    shown: RequestBody,
    trust: Trust,
}

impl RecordRevocation {
    /// `name` is the record's name or its file.
    pub fn of(filing: &Filing, name: &str, reason: &str) -> Result<Self> {
        let (store, requirements) = (filing.store()?, filing.plan_requirements());
        // A teammate may have signed it a moment ago. Offline, what is here can still be revoked.
        let _ = store.fetch();
        let all = store.read()?;
        let record = named(&all, name)?;
        let name = record.name.clone();
        if record.grant().is_none() {
            return Err(RecordError::CannotRevoke { name, why: Void::NoApproval });
        }
        if !requirements.concerns(record) {
            return Err(RecordError::CannotRevoke { name, why: Void::OtherRepository });
        }
        if all.closer_of(record).is_some() {
            return Err(RecordError::AlreadyEnded(name));
        }
        let listed = ListedRecord::of_record(&store, &all, &requirements, record);
        // A plan that names several projects was filed in one of them.
        let mut trust = Trust { project: record.shown.project.clone(), ..requirements.trust };
        trust.signers.retain(|signer| signer.may_sign(record.kind()));
        // The request's number belongs to the queue of whoever signed it.
        let decision = Decision { request: None, ..record.claim().revocation(Some(reason))? };
        Ok(Self { record: listed, decision, shown: record.shown.clone(), trust })
    }

    /// Those who may sign it.
    pub fn signers(&self) -> &[Signer] {
        &self.trust.signers
    }

    /// Records the signed revocation, and puts it in force on this machine.
    pub fn submit(self, filing: &Filing, signed: Signed) -> Result<WrittenRecord> {
        let (proof, shown) = (Proof::new(self.decision.id, vec![signed]), &self.shown);
        let verified = self.trust.verify_for(&proof, shown)?;
        let written = filing.store()?.enter(Record::new("", shown, &proof, &verified))?;
        let filed_in = ProjectPolicy { name: self.trust.project, ..filing.project.clone() };
        Authority::of(&filing.system, &filed_in)?.admit(
            &proof,
            shown,
            DecisionSource::ThisMachine,
        )?;
        Ok(written)
    }
}
