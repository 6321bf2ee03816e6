//! Whether a record counts, and what it then covers.

use std::time::Duration;

use jiff::Timestamp;
use vetogate_policy::Policy;
use vetogate_sign::{Cover, Kind, Quorum, Refusal, Trust, Verified};

use super::terms::file_line;
use super::{Record, Records, UnsignedPage, on_branch, title};
use crate::status::counts_from;

/// What a record must meet. All but the time comes from the accepted policy.
#[derive(Debug, Clone)]
pub struct PlanRequirements {
    pub trust: Trust,
    pub quorum: Quorum,
    pub longest: Duration,
    pub now: Timestamp,
}

/// A record that is in force.
#[derive(Debug, Clone)]
pub struct ValidRecord {
    pub verified: Verified,
    pub expires: Timestamp,
}

/// Why a record gives nothing. It reads as the rest of a sentence that starts with its name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Void {
    #[error("is for another repository")]
    OtherRepository,
    #[error("is for {}", on_branch(.0))]
    OtherBranch(String),
    #[error("does not name this path")]
    OtherPaths,
    #[error("was edited after it was signed, which voids it")]
    Edited,
    #[error("does not verify: {0}")]
    Unproven(#[from] Refusal),
    #[error("is no approval")]
    NoApproval,
    #[error("is revoked")]
    Revoked,
    #[error("is ended by a record whose signature file is damaged or missing")]
    ClosedByDamaged,
    #[error("is superseded by {0}")]
    Superseded(String),
    #[error("expired at {0:.0}")]
    Expired(Timestamp),
    #[error(
        "is dated {0:.0}, which is still to come: this machine's clock or its signer's is wrong"
    )]
    Postdated(Timestamp),
}

impl PlanRequirements {
    /// `project` is what signed statements call it.
    pub fn of(policy: &Policy, project: &str, now: Timestamp) -> Self {
        Self {
            trust: crate::trust(project, policy.signers()),
            quorum: policy.zone_quorum(),
            longest: policy.decisions().lasts,
            now,
        }
    }

    pub fn concerns(&self, record: &Record) -> bool {
        record.terms().is_for(&self.trust.project, &record.shown.project)
    }

    /// The record's decision, if this project's signers made it on exactly what the record says.
    pub fn verify(&self, record: &Record) -> Result<Verified, Void> {
        if !self.concerns(record) {
            return Err(Void::OtherRepository);
        }
        // A plan that names several projects is filed in one of them.
        let trust = Trust { project: record.shown.project.clone(), ..self.trust.clone() };
        let verified = trust.verify_for(&record.proof, &record.shown)?;
        let is_as_signed = record.is_intact
            && verified.decision() == record.claim()
            && verified.made() == record.made()
            && verified.signers().is_subset(&record.signed_by);
        is_as_signed.then_some(verified).ok_or(Void::Edited)
    }

    /// When an approval ends. One that says more than the policy allows is cut short.
    pub fn end_of(&self, record: &Record) -> Option<Timestamp> {
        let (grant, latest) =
            (record.grant()?, record.terms().latest_end(record.made(), self.longest));
        // A proposal's grant is spent when it is applied. Its record goes on vouching for that.
        Some(if record.kind() == Kind::Proposal { latest } else { grant.expires.min(latest) })
    }
}

impl Records {
    pub fn validate(
        &self,
        record: &Record,
        requirements: &PlanRequirements,
    ) -> Result<ValidRecord, Void> {
        let expires = requirements.end_of(record).ok_or(Void::NoApproval)?;
        match self.closer_of(record) {
            Some(closer) if closer.is_revocation() => return Err(Void::Revoked),
            Some(closer) => return Err(Void::Superseded(closer.name.clone())),
            None if self.closed_here.contains(&record.claim().id) => return Err(Void::Revoked),
            None if self.may_be_closed(record) => return Err(Void::ClosedByDamaged),
            None if requirements.now >= expires => return Err(Void::Expired(expires)),
            None if requirements.now < counts_from(record.made()) => {
                return Err(Void::Postdated(record.made()));
            }
            None => {}
        }
        let verified = requirements.verify(record)?;
        let content = Cover::Digest(record.shown.content.digest());
        if record.grant().is_none_or(|grant| grant.covers != content) {
            return Err(Void::NoApproval);
        }
        if !requirements.quorum.is_met_by(verified.signers(), record.shown.person.as_deref()) {
            return Err(Refusal::Quorum(requirements.quorum).into());
        }
        Ok(ValidRecord { verified, expires })
    }

    /// The newest plan or override that opens a red-zone path on a branch. Fails with those that
    /// almost do, each with its fault, the closest first.
    pub(crate) fn cover(
        &self,
        requirements: &PlanRequirements,
        branch: &str,
        path: &str,
    ) -> Result<(&Record, ValidRecord), Vec<(&Record, Void)>> {
        let (mut void, mut near) = (Vec::new(), Vec::new());
        for record in self.records.iter().rev().filter(|it| it.grant().is_some()) {
            let terms = record.terms();
            let Some(own) = terms.branch().filter(|_| !terms.paths().is_empty()) else { continue };
            let is_live = || {
                requirements.concerns(record)
                    && self.closer_of(record).is_none()
                    && !self.closed_here.contains(&record.claim().id)
                    && requirements.end_of(record).is_some_and(|end| requirements.now < end)
            };
            match (own == branch, terms.opens(path)) {
                (true, true) => match self.validate(record, requirements) {
                    Ok(valid) => return Ok((record, valid)),
                    Err(why) => void.push((record, why)),
                },
                (true, false) if is_live() => near.push((record, Void::OtherPaths)),
                (false, true) if is_live() => near.push((record, Void::OtherBranch(own.into()))),
                _ => {}
            }
        }
        void.append(&mut near);
        Err(void)
    }

    /// The records in force that sign for exactly this content of a file, or for its removal.
    pub fn vouching<'a>(
        &'a self,
        requirements: &'a PlanRequirements,
        path: &str,
        content: Option<&[u8]>,
    ) -> impl Iterator<Item = &'a Record> + use<'a> {
        let line = file_line(path, content);
        self.records.iter().filter(move |record| {
            record.terms().lines(title::FILES).any(|own| own == line)
                && self.validate(record, requirements).is_ok()
        })
    }

    /// The complete plans without a signature that are for a branch, and have neither expired nor
    /// been superseded. `repository` is this project's name, where the folder is shared with others.
    pub(crate) fn current_sheets(
        &self,
        repository: Option<&str>,
        branch: &str,
        requirements: &PlanRequirements,
    ) -> Vec<&UnsignedPage> {
        let sheets = self.drafts.iter().filter_map(|draft| Some((draft, draft.sheet()?)));
        let sheets: Vec<_> = sheets.collect();
        let fitting = sheets.iter().filter(|(draft, sheet)| {
            sheet.terms().branch() == Some(branch)
                && sheet.check_expiry(requirements.now, requirements.longest).is_ok()
                && repository.is_none_or(|name| sheet.repositories.iter().any(|it| it == name))
                && sheets.iter().all(|(_, later)| !later.supersedes.contains(&draft.name))
        });
        fitting.map(|(draft, _)| *draft).collect()
    }
}
