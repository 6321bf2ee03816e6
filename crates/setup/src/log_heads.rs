//! The heads of the log that earlier runs of `health` recorded.
//!
//! The chain has no key, so a program that runs as the user can rewrite it from end to end. A head
//! that was recorded with the decisions, and so in git, is out of its reach.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_authority::decisions::RecordStore;
use vetogate_authority::{LogAudit, LogLine};
use vetogate_sys::files::{self, Keep};
use vetogate_sys::{Version, digest};
use vetogate_text::plain;

use crate::checked_folder::CheckedFolder;
use crate::report;

/// One line of a file of heads.
#[derive(Serialize, Deserialize)]
struct Head {
    version: Version,
    time: Timestamp,
    entries: u64,
    hash: String,
}

fn store(checked: &CheckedFolder) -> Option<RecordStore<'_>> {
    let project = checked.project.as_ref()?;
    Some(RecordStore::of(&checked.system, &project.policy, project.root.as_deref()?))
}

/// This machine's file of heads in the decisions folder. Its name depends on nothing stored in the
/// state folder, so it stays the same if that is lost.
fn shared_name(checked: &CheckedFolder) -> Result<String> {
    let home = fs::metadata(&checked.system.home)?;
    let born = home.created().ok().and_then(|time| Timestamp::try_from(time).ok());
    let born = born.map_or_else(|| home.ino().to_string(), |time| time.to_string());
    Ok(format!(
        "log/{:.12}.jsonl",
        digest(format!("{} {born}", checked.system.state.path().display()))
    ))
}

fn own_heads(checked: &CheckedFolder) -> PathBuf {
    report::folder(&checked.system, checked.root.as_deref()).join("log-heads.jsonl")
}

/// The file's text, and its last head, whose hash covers the earlier ones.
fn read_heads(file: &Path) -> Result<(String, Option<Head>)> {
    let read = || -> Result<_> {
        let text = files::if_present(files::read_text(file, 64 << 20))?.unwrap_or_default();
        let text = plain(text).trim_end().to_owned();
        let last = text.lines().next_back().map(serde_json::from_str).transpose()?;
        Ok((text, last))
    };
    read().with_context(|| format!("cannot read {}", file.display()))
}

/// A head that an earlier run recorded, and what the log now has in its place.
pub struct RecordedHead {
    file: PathBuf,
    head: Head,
    /// Whether the log's entry of that number has that hash. `None` if it has no such entry.
    agrees: Option<bool>,
    is_reached: bool,
}

impl RecordedHead {
    /// The last head in the decisions folder, and the last in the state folder.
    pub fn all(checked: &CheckedFolder) -> Result<Vec<Self>> {
        let shared = store(checked).map(|it| shared_name(checked).map(|name| it.folder.join(name)));
        let mut all = Vec::new();
        for file in shared.transpose()?.into_iter().chain([own_heads(checked)]) {
            let head = read_heads(&file)?.1;
            all.extend(head.map(|head| Self { file, head, agrees: None, is_reached: false }));
        }
        Ok(all)
    }

    pub fn see(&mut self, line: &LogLine<'_>) {
        if !self.is_reached && line.number >= self.head.entries {
            self.is_reached = true;
            self.agrees = (line.number == self.head.entries).then(|| line.hash == self.head.hash);
        }
    }

    /// Once every line has been seen: what is wrong, if the log lacks this head.
    pub fn loss(&self, checked: &CheckedFolder) -> Option<String> {
        let how = match self.agrees {
            Some(true) => return None,
            Some(false) => "rewritten",
            None => "cut",
        };
        let (Head { time, entries, .. }, name) = (&self.head, checked.name(&self.file));
        Some(format!(
            "The log was {how}: it lacks entry {entries} as {name} recorded it at {time:.0}."
        ))
    }
}

/// Records the head of a log that has just been found whole.
pub fn record(checked: &CheckedFolder, audit: LogAudit) -> Result<()> {
    if audit.entries == 0 || audit.fault.is_some() {
        return Ok(());
    }
    let head = Head {
        version: Version,
        time: checked.system.now(),
        entries: audit.entries,
        hash: audit.hash,
    };
    let extended = |file: &Path| -> Result<Option<String>> {
        let (text, last) = read_heads(file)?;
        let text = format!("{text}\n{}\n", serde_json::to_string(&head)?).trim_start().to_owned();
        Ok(last.is_none_or(|last| last.hash != head.hash).then_some(text))
    };
    let own = own_heads(checked);
    if let Some(text) = extended(&own)? {
        files::replace(&own, text.as_bytes(), Keep::Durably)?;
    }
    let Some(store) = store(checked) else { return Ok(()) };
    let name = shared_name(checked)?;
    let file = store.folder.join(&name);
    if let Some(text) = extended(&file)? {
        files::publish_text(store.bounds(), &file, &text)?;
    }
    // Only a separate decisions repository is committed to, never the project's current branch.
    if store.is_separate() {
        let shared =
            store.share(&[&name], "Record the head of the log", &vetogate_authority::person());
        shared.map_err(|why| anyhow!("{} is written, but {why}", file.display()))?;
    }
    Ok(())
}
