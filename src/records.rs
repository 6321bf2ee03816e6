//! What the commands about plans and their records print.

use std::path::Path;

use anyhow::Result;
use serde_json::json;
use vetogate_authority::decisions::{RecordOrigin, RecordTerms, WrittenRecord, on_branch};
use vetogate_requests::Filing;
use vetogate_requests::records::{ListedRecord, Overturned, RecordState, in_brief};
use vetogate_sign::RequestBody;
use vetogate_sys::{Id, System};
use vetogate_text::escape;

use crate::filing::{self, FilingFlags};
use crate::terminal::{BAD, BOLD, DIM, Exit, GOOD, WARN, paint};

/// Files the request, and tells the asker where it stands, what its signer overturned and where it
/// is recorded.
pub fn file_and_report(filing: &Filing, shown: &RequestBody, flags: &FilingFlags) -> Result<Exit> {
    let filed = flags.file(filing, shown)?;
    let decision = filed.verified().map(|it| it.decision());
    let overturned =
        decision.map(|it| Overturned::all(RecordTerms::of(shown), it)).unwrap_or_default();
    let written = decision.and_then(|it| RecordOrigin::written(&filing.system, shown, it.id));
    if flags.json {
        let file = written.map(|it| it.file);
        return filing::report_json(&filed, json!({"overturned": overturned, "file": file}));
    }
    let exit = filing::report(&filed, false)?;
    overturned.iter().try_for_each(|it| outln!("{}", in_words(it)))?;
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

pub fn print(record: &ListedRecord) -> Result<()> {
    let style = match record.state {
        RecordState::InForce => GOOD,
        RecordState::Void => BAD,
        _ => DIM,
    };
    let state = json!(record.state).as_str().unwrap_or_default().replace('-', " ");
    let kind = record.kind.map(|kind| format!("{kind}, ")).unwrap_or_default();
    let day = record.date.map(|date| date.strftime("%F  ").to_string()).unwrap_or_default();
    let title = paint(BOLD, escape(&record.title));
    outln!("{day}{title}  {}", paint(style, format_args!("[{kind}{state}]")))?;

    let mut lines = Vec::from_iter(record.why.clone());
    if let (Some(branch), RecordState::InForce, Some(end)) =
        (&record.branch, record.state, record.expires)
    {
        let (paths, place) = (in_brief(&record.paths), on_branch(branch));
        lines.push(format!("Opens {paths} on {place} until {end:.0}."));
    }
    if !record.signers.is_empty() {
        let names = Vec::from_iter(record.signers.iter().cloned()).join(", ");
        let reason = record.reason.as_ref().map_or(".".to_owned(), |it| format!(": {it}"));
        lines.push(format!("Signed by {names}{reason}"));
    }
    lines.iter().try_for_each(|line| outln!("  {}", escape(line)))?;
    record.overturned.iter().try_for_each(|it| outln!("  {}", in_words(it)))?;
    Ok(outln!("  {}", paint(DIM, escape(&as_typed(&record.file))))?)
}

fn in_words(Overturned { question, answer }: &Overturned) -> String {
    format!("{} \"{}\" is now: {}", paint(WARN, "Overturned:"), escape(question), escape(answer))
}

/// The path from the current folder, if it lies there or beside it.
pub fn as_typed(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let beside = || Some(Path::new("..").join(path.strip_prefix(here.parent()?).ok()?));
    let short = path.strip_prefix(&here).ok().map(Path::to_owned).or_else(beside);
    short.as_deref().unwrap_or(path).display().to_string()
}

/// Reads "2=the signer's own answer", or the same with a space or a colon after the number.
pub fn overturn(typed: &str) -> Result<(String, String), &'static str> {
    let parts = typed.trim().split_once(['=', ':', ' ']);
    let parts =
        parts.filter(|(number, text)| number.parse::<u16>().is_ok() && !text.trim().is_empty());
    let (number, text) = parts.ok_or("give the answer's number and your own answer: 2=TEXT")?;
    Ok((number.to_owned(), text.trim().to_owned()))
}
