//! What the commands about plans and their records have in common.

mod entry;
pub mod mine;
mod paths;

use anyhow::{Context, Result};
use serde_json::json;
use vetogate_authority::RequestStatus;
use vetogate_authority::decisions::{Record, RecordOrigin, RecordTerms, Records, WrittenRecord};
use vetogate_requests::Filing;
use vetogate_sign::RequestBody;
use vetogate_sys::{Id, System};
use vetogate_text::escape;

use crate::filing;
use crate::terminal::{Exit, WARN, paint, print_json};
pub use entry::Entry;
pub use paths::{as_typed, in_brief, pattern_for};

/// The record with this name, or in this file.
pub fn named<'a>(all: &'a Records, name: &str) -> Result<&'a Record> {
    let file = name.rsplit('/').next().unwrap_or(name);
    let name = file.strip_suffix(".md").unwrap_or(file);
    let record = all.records().iter().find(|record| record.name == name);
    record.with_context(|| format!("no signed record is named {name:?}: see `vetogate decisions`"))
}

/// Tells the asker where a request stands, what its signer overturned and where it is recorded.
pub fn report(
    filing: &Filing,
    shown: &RequestBody,
    filed: &RequestStatus,
    as_json: bool,
) -> Result<Exit> {
    let decision = filed.verified().map(|it| it.decision());
    let overturned = decision.into_iter().flat_map(|it| RecordTerms::of(shown).overturned(it));
    let overturned = entry::overturned(overturned);
    let written = decision.and_then(|it| RecordOrigin::written(&filing.system, shown, it.id));
    if as_json {
        let mut told = filing::json_of(&filed);
        if let Some(fields) = told.as_object_mut() {
            fields.insert("overturned".into(), json!(overturned));
            fields.insert("file".into(), json!(written.map(|it| it.file)));
        }
        print_json(&told)?;
        return Ok(filing::exit_for(filed.state));
    }
    let exit = filing::report(&filed, false)?;
    overturned.iter().try_for_each(|it| outln!("{it}"))?;
    written.iter().try_for_each(print_written)?;
    Ok(exit)
}

/// Tells a signer where their decision was recorded, if it was.
pub fn print_record_of(system: &System, shown: &RequestBody, decision: Id) -> Result<()> {
    RecordOrigin::written(system, shown, decision).iter().try_for_each(print_written)
}

pub fn print_written(WrittenRecord { file, trouble }: &WrittenRecord) -> Result<()> {
    let recorded = format!("It is recorded in {}", escape(&as_typed(file)));
    Ok(match trouble {
        None => outln!("{recorded}."),
        Some(trouble) => outln!("{recorded}; {}", paint(WARN, escape(trouble))),
    }?)
}

/// Reads "2=the signer's own answer", or the same with a space or a colon after the number.
pub fn overturn(typed: &str) -> Result<(String, String), &'static str> {
    let parts = typed.trim().split_once(['=', ':', ' ']);
    let parts =
        parts.filter(|(number, text)| number.parse::<u16>().is_ok() && !text.trim().is_empty());
    let (number, text) = parts.ok_or("give the answer's number and your own answer: 2=TEXT")?;
    Ok((number.to_owned(), text.trim().to_owned()))
}
