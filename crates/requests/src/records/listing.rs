//! One page of the decisions folder, as `vetogate decisions` lists it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use vetogate_authority::decisions::{
    PlanRequirements, Record, RecordStore, RecordTerms, Records, UnsignedPage, Void,
};
use vetogate_sign::{Decision, Kind};
use vetogate_sys::Version;
use vetogate_text::markdown::Markdown;

use super::error::{RecordError, Result};

#[derive(Debug, Default, Serialize)]
pub struct ListedRecord {
    version: Version,
    pub name: String,
    pub file: PathBuf,
    pub title: String,
    pub kind: Option<Kind>,
    pub state: RecordState,
    /// Why it is not in force.
    pub why: Option<String>,
    pub date: Option<Timestamp>,
    /// Only those whose signature verifies.
    pub signers: BTreeSet<String>,
    pub reason: Option<String>,
    pub branch: Option<String>,
    pub paths: Vec<String>,
    pub expires: Option<Timestamp>,
    pub overturned: Vec<Overturned>,
}

/// One word for what [`Records::validate`] says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RecordState {
    #[default]
    Unsigned,
    InForce,
    /// It is signed, and opens no path: a proposal, a review, a hand edit or a revocation.
    Recorded,
    Expired,
    Superseded,
    Revoked,
    Elsewhere,
    Void,
}

/// An answer in a plan that its signer replaced with their own.
#[derive(Debug, Serialize)]
pub struct Overturned {
    pub question: String,
    pub answer: String,
}

impl Overturned {
    pub fn all(terms: RecordTerms<'_>, decision: &Decision) -> Vec<Self> {
        let one = |(question, answer): (&str, &str)| Self {
            question: question.to_owned(),
            answer: answer.to_owned(),
        };
        terms.overturned(decision).map(one).collect()
    }
}

/// The record with this name, or in this file.
pub(super) fn named<'a>(all: &'a Records, name: &str) -> Result<&'a Record> {
    let file = name.rsplit('/').next().unwrap_or(name);
    let name = file.strip_suffix(".md").unwrap_or(file);
    let record = all.records().iter().find(|record| record.name == name);
    record.ok_or_else(|| RecordError::UnknownRecord(name.to_owned()))
}

impl ListedRecord {
    pub fn of_record(
        store: &RecordStore<'_>,
        all: &Records,
        requirements: &PlanRequirements,
        record: &Record,
    ) -> Self {
        let (terms, verified) = (record.terms(), requirements.verify(record));
        let void = verified.clone().and_then(|_| all.validate(record, requirements)).err();
        let opens = !terms.paths().is_empty() && !record.is_revocation();
        let state = match &void {
            None if opens => RecordState::InForce,
            Some(Void::Expired(_)) if opens => RecordState::Expired,
            Some(Void::NoApproval) if opens => RecordState::Void,
            None | Some(Void::Expired(_) | Void::NoApproval) => RecordState::Recorded,
            Some(Void::Superseded(_)) => RecordState::Superseded,
            Some(Void::Revoked) => RecordState::Revoked,
            Some(Void::OtherRepository) => RecordState::Elsewhere,
            Some(_) => RecordState::Void,
        };
        let prefix = if record.is_revocation() { "Revokes: " } else { "" };
        Self {
            version: Version,
            name: record.name.clone(),
            file: store.page(&record.name),
            title: format!("{prefix}{}", record.title()),
            kind: Some(record.kind()),
            state,
            why: void
                .filter(|_| !matches!(state, RecordState::Recorded))
                .map(|it| format!("It {it}.")),
            date: Some(record.made()),
            signers: verified.map(|it| it.signers().clone()).unwrap_or_default(),
            reason: record.claim().reason.clone(),
            branch: terms.branch().map(str::to_owned),
            paths: terms.paths().into_iter().filter(|_| opens).map(str::to_owned).collect(),
            expires: requirements.end_of(record),
            overturned: Overturned::all(terms, record.claim()),
        }
    }

    pub fn of_draft(store: &RecordStore<'_>, draft: &UnsignedPage) -> Self {
        let heading =
            Markdown::parse(&draft.text).ok().and_then(|it| it.sections().into_iter().next());
        let title = heading.map(|it| it.title).filter(|title| !title.is_empty());
        Self {
            name: draft.name.clone(),
            file: store.page(&draft.name),
            title: title.unwrap_or_else(|| draft.name.clone()),
            ..Self::default()
        }
    }
}
