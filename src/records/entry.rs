//! One page of the decisions, as it is listed.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use vetogate_authority::decisions::{
    PlanRequirements, Record, RecordStore, Records, UnsignedPage, Void, on_branch,
};
use vetogate_sign::Kind;
use vetogate_sys::Version;
use vetogate_text::escape;
use vetogate_text::markdown::Markdown;

use super::{as_typed, in_brief};
use crate::terminal::{BAD, BOLD, DIM, GOOD, WARN, paint};

#[derive(Default, Serialize)]
pub struct Entry {
    version: Version,
    name: String,
    file: PathBuf,
    title: String,
    kind: Option<Kind>,
    state: State,
    /// Why it gives nothing.
    why: Option<String>,
    date: Option<Timestamp>,
    /// Only those whose signature verifies.
    signers: BTreeSet<String>,
    reason: Option<String>,
    branch: Option<String>,
    paths: Vec<String>,
    expires: Option<Timestamp>,
    overturned: Vec<Overturned>,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "kebab-case")]
enum State {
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

#[derive(Serialize)]
pub struct Overturned {
    question: String,
    answer: String,
}

pub fn overturned<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Overturned> {
    pairs.map(|(it, answer)| Overturned { question: it.into(), answer: answer.into() }).collect()
}

impl fmt::Display for Overturned {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (label, question) = (paint(WARN, "Overturned:"), escape(&self.question));
        write!(formatter, "{label} \"{question}\" is now: {}", escape(&self.answer))
    }
}

impl Entry {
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
            None if opens => State::InForce,
            Some(Void::Expired(_)) if opens => State::Expired,
            Some(Void::NoApproval) if opens => State::Void,
            None | Some(Void::Expired(_) | Void::NoApproval) => State::Recorded,
            Some(Void::Superseded(_)) => State::Superseded,
            Some(Void::Revoked) => State::Revoked,
            Some(Void::OtherRepository) => State::Elsewhere,
            Some(_) => State::Void,
        };
        let prefix = if record.is_revocation() { "Revokes: " } else { "" };
        Self {
            version: Version,
            name: record.name.clone(),
            file: store.page(&record.name),
            title: format!("{prefix}{}", record.title()),
            kind: Some(record.kind()),
            state,
            why: void.filter(|_| !matches!(state, State::Recorded)).map(|it| format!("It {it}.")),
            date: Some(record.made()),
            signers: verified.map(|it| it.signers().clone()).unwrap_or_default(),
            reason: record.claim().reason.clone(),
            branch: terms.branch().map(str::to_owned),
            paths: terms.paths().into_iter().filter(|_| opens).map(str::to_owned).collect(),
            expires: requirements.end_of(record),
            overturned: overturned(terms.overturned(record.claim())),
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

    pub fn print(&self) -> Result<()> {
        let style = match self.state {
            State::InForce => GOOD,
            State::Void => BAD,
            _ => DIM,
        };
        let state = serde_json::json!(self.state).as_str().unwrap_or_default().replace('-', " ");
        let kind = self.kind.map(|kind| format!("{kind}, ")).unwrap_or_default();
        let day = self.date.map(|date| date.strftime("%F  ").to_string()).unwrap_or_default();
        let title = paint(BOLD, escape(&self.title));
        outln!("{day}{title}  {}", paint(style, format_args!("[{kind}{state}]")))?;

        let mut lines = Vec::from_iter(self.why.clone());
        if let (Some(branch), State::InForce, Some(end)) = (&self.branch, self.state, self.expires)
        {
            lines.push(format!(
                "Opens {} on {} until {end:.0}.",
                in_brief(&self.paths),
                on_branch(branch)
            ));
        }
        if !self.signers.is_empty() {
            let names = Vec::from_iter(self.signers.iter().cloned()).join(", ");
            let reason = self.reason.as_ref().map_or(".".to_owned(), |it| format!(": {it}"));
            lines.push(format!("Signed by {names}{reason}"));
        }
        lines.iter().try_for_each(|line| outln!("  {}", escape(line)))?;
        self.overturned.iter().try_for_each(|it| outln!("  {it}"))?;
        Ok(outln!("  {}", paint(DIM, escape(&as_typed(&self.file))))?)
    }
}
