//! Whether the log is whole, and the heads by which a later run can tell.
//!
//! The chain has no key, so a program that runs as the user can rewrite it from end to end. A head
//! that was noted with the decisions, and so in git, is out of its reach.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use rustix::fs::{Access, access};
use serde::{Deserialize, Serialize};
use vetogate_authority::decisions::RecordStore;
use vetogate_authority::{Log, LogStatus, MACHINE, ProjectPolicy};
use vetogate_sys::files::{self, Keep};
use vetogate_sys::{Version, digest};
use vetogate_text::{counted, plain};

use crate::report::{self, Check};
use crate::subject::Subject;

const TOPIC: &str = "log";

/// One line of a file of heads.
#[derive(Serialize, Deserialize)]
struct Head {
    version: Version,
    time: Timestamp,
    entries: u64,
    hash: String,
}

pub fn check(subject: &Subject) -> Result<Vec<Check>> {
    let (system, log) = (&subject.system, Log::new(&subject.system));
    let signers = ProjectPolicy::everyone(system, MACHINE)?.signers;
    let ((audit, signed), (heads, reasons)) = rayon::join(
        || rayon::join(|| log.verify(), || log.verify_statements(&signers)),
        || rayon::join(|| against_heads(subject, &log), || reasons(subject, &log)),
    );
    let (audit, mut checks) = (audit?, heads?);
    let fault = audit.fault.map(|it| it.to_string()).or(signed?.fault.map(|it| it.to_string()));
    checks.extend(fault.map(|fault| {
        let remedy = "Restore log.jsonl and log.head in the state folder, or move both away to start afresh.";
        Check::fail(TOPIC, format!("The log does not verify: {fault}."), remedy)
    }));
    let file = system.state.log();
    if file.exists() && access(&file, Access::WRITE_OK).is_err() {
        let what = "The log cannot be written, so no call can be approved.";
        checks.push(Check::fail(TOPIC, what, format!("Make {} yours again.", subject.name(&file))));
    }
    if checks.is_empty() && audit.entries > 0 {
        checks.push(Check::ok(TOPIC, format!("The log is whole, up to entry {}.", audit.entries)));
    }
    Ok(checks.into_iter().chain(reasons?).collect())
}

/// A reason is what an agent acts on, and what a rule can be learnt from.
fn reasons(subject: &Subject, log: &Log) -> Result<Option<Check>> {
    let (mut decisions, mut bare, mut bare_refusals) = (0, 0, 0);
    for logged in log.entries()? {
        let entry = logged?.entry;
        let is_refusal = matches!(entry.to, LogStatus::SentBack | LogStatus::Killed);
        if entry.statement.is_some()
            && (is_refusal || entry.to == LogStatus::Approved)
            && entry.project == subject.root
        {
            let is_bare = entry.reason.trim().is_empty();
            decisions += 1;
            bare += usize::from(is_bare);
            bare_refusals += usize::from(is_bare && is_refusal);
        }
    }
    let what = format!(
        "It holds {} of this project, {bare} without a reason.",
        counted(decisions, "decision")
    );
    Ok((decisions > 0).then(|| match bare_refusals {
        0 => Check::ok(TOPIC, what),
        _ => Check::advice(
            TOPIC,
            what,
            "Say why when you refuse: `vetogate learn` drafts rules from that.",
        ),
    }))
}

fn store(subject: &Subject) -> Option<RecordStore<'_>> {
    let project = subject.project.as_ref()?;
    Some(RecordStore::of(&subject.system, &project.policy, project.root.as_deref()?))
}

/// The name of this machine's heads among a team's. It does not come from the state folder, so it
/// outlasts the loss of that.
fn shared_name(subject: &Subject) -> Result<String> {
    let home = fs::metadata(&subject.system.home)?;
    let born = home.created().ok().and_then(|time| Timestamp::try_from(time).ok());
    let born = born.map_or_else(|| home.ino().to_string(), |time| time.to_string());
    Ok(format!(
        "log/{:.12}.jsonl",
        digest(format!("{} {born}", subject.system.state.path().display()))
    ))
}

fn own_heads(subject: &Subject) -> PathBuf {
    report::folder(&subject.system, subject.root.as_deref()).join("log-heads.jsonl")
}

/// The file's text, and its last head, which vouches for the earlier ones.
fn read_heads(file: &Path) -> Result<(String, Option<Head>)> {
    let read = || -> Result<_> {
        let text = files::if_present(files::read_text(file, 64 << 20))?.unwrap_or_default();
        let text = plain(text).trim_end().to_owned();
        let last = text.lines().next_back().map(serde_json::from_str).transpose()?;
        Ok((text, last))
    };
    read().with_context(|| format!("cannot read {}", file.display()))
}

fn against_heads(subject: &Subject, log: &Log) -> Result<Vec<Check>> {
    let shared = store(subject).map(|it| shared_name(subject).map(|name| it.folder.join(name)));
    let mut checks = Vec::new();
    let mut sound = None;
    for file in shared.transpose()?.into_iter().chain([own_heads(subject)]) {
        let Some(Head { time, entries, hash, .. }) = read_heads(&file)?.1 else { continue };
        if sound.as_ref() == Some(&hash) {
            continue;
        }
        let how = match log.hash_of(entries)? {
            Some(found) if found == hash => {
                sound = Some(hash);
                continue;
            }
            Some(_) => "rewritten",
            None => "cut",
        };
        let name = subject.name(&file);
        checks.push(Check::fail(
            TOPIC,
            format!(
                "The log was {how}: it lacks entry {entries} as {name} recorded it at {time:.0}."
            ),
            "Restore the log. If you started it afresh yourself, remove that file.",
        ));
    }
    Ok(checks)
}

/// Notes the head of a log that has just been found whole.
pub fn record_head(subject: &Subject) -> Result<()> {
    let audit = Log::new(&subject.system).verify()?;
    if audit.entries == 0 || audit.fault.is_some() {
        return Ok(());
    }
    let head = Head {
        version: Version,
        time: subject.system.now(),
        entries: audit.entries,
        hash: audit.hash,
    };
    let extended = |file: &Path| -> Result<Option<String>> {
        let (text, last) = read_heads(file)?;
        let text = format!("{text}\n{}\n", serde_json::to_string(&head)?).trim_start().to_owned();
        Ok(last.is_none_or(|last| last.hash != head.hash).then_some(text))
    };
    let own = own_heads(subject);
    if let Some(text) = extended(&own)? {
        files::replace(&own, text.as_bytes(), Keep::Durably)?;
    }
    let Some(store) = store(subject) else { return Ok(()) };
    let name = shared_name(subject)?;
    let file = store.folder.join(&name);
    if let Some(text) = extended(&file)? {
        files::publish_text(store.bounds(), &file, &text)?;
    }
    // A nightly commit has no place on whatever branch of the project is checked out.
    if store.is_separate() {
        let shared =
            store.share(&[&name], "Record the head of the log", &vetogate_authority::person());
        shared.map_err(|why| anyhow!("{} is written, but {why}", file.display()))?;
    }
    Ok(())
}
