//! Finding the few records that can still count, among thousands, without reading the rest.
//!
//! The index is not trusted: each record that it picks is read and verified like any other.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sys::{Cache, FileError, Id, files};

use super::store::{MOST_BYTES, Stamp, settled_stamp};
use super::{Record, RecordStore, Records, SIGNATURE};
use crate::Caching;

/// How many of the newest records are read even if they have expired, to explain a refusal.
const NEWEST: usize = 32;

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    /// Of the signature file.
    stamp: Option<Stamp>,
    decision: Id,
    /// In Unix time.
    made: i64,
    /// The branch on which it opens paths, if it opens any.
    opens_on: Option<String>,
    closes: Vec<Id>,
}

impl RecordStore<'_> {
    /// The drafts, and every record that can count on `branch` where none lasts longer than `lasts`.
    pub fn read_current(
        &self,
        branch: &str,
        lasts: Duration,
        caching: Caching,
    ) -> Result<Records, FileError> {
        let mut names = self.file_names()?;
        let entries = self.index(&names, caching);
        let since = self.system.now().checked_sub(lasts).unwrap_or(Timestamp::MIN).as_second();
        let wanted = current(&entries, branch, since);
        let idle = entries.iter().filter(|it| !wanted.contains(&it.name.as_str()));
        let idle: HashSet<_> = idle.map(|it| it.name.as_str()).collect();
        names.retain(|file| {
            let name = file.strip_suffix(SIGNATURE).or(file.strip_suffix(".md"));
            name.is_none_or(|name| !idle.contains(name))
        });
        Ok(self.read_files(names))
    }

    /// Newest first. Only the signature files that are new or changed are read.
    fn index(&self, names: &[String], caching: Caching) -> Vec<Entry> {
        let name = format!("records-{}", files::name_for(&self.folder));
        let cache = Cache::new(self.system, &name, Some(env!("CARGO_PKG_VERSION")));
        let kept: Vec<Entry> = cache.load().unwrap_or_default();
        let mut kept: HashMap<_, _> = kept.into_iter().map(|it| (it.name.clone(), it)).collect();
        let mut has_grown = false;
        let entry = |name: &str| {
            let stamp = settled_stamp(&self.signature(name));
            kept.remove(name).filter(|it| stamp.is_some() && it.stamp == stamp).or_else(|| {
                let signature = files::read(&self.signature(name), MOST_BYTES).ok()?;
                let record = Record::from_signature(name, &signature)?;
                has_grown = true;
                Some(Entry::of(&record, stamp))
            })
        };
        let signed = names.iter().filter_map(|file| file.strip_suffix(SIGNATURE));
        let mut entries: Vec<_> = signed.filter_map(entry).collect();
        entries.sort_by_key(|it| std::cmp::Reverse(it.made));
        if has_grown && caching == Caching::On {
            cache.store(&entries);
        }
        entries
    }
}

impl Entry {
    fn of(record: &Record, stamp: Option<Stamp>) -> Self {
        let terms = record.terms();
        Self {
            name: record.name.clone(),
            stamp,
            decision: record.claim().id,
            made: record.made().as_second(),
            opens_on: terms.branch().filter(|_| !terms.paths().is_empty()).map(str::to_owned),
            closes: record.closes(),
        }
    }
}

/// A closed record is read on any branch, so that this machine remembers that it is closed.
fn current<'a>(entries: &'a [Entry], branch: &str, since: i64) -> HashSet<&'a str> {
    let closed: HashSet<_> = entries.iter().flat_map(|it| &it.closes).collect();
    let is_here = |it: &&Entry| it.opens_on.as_deref() == Some(branch);
    let recent = entries.iter().take_while(|it| it.made >= since);
    let recent =
        recent.filter(|it| is_here(it) || it.opens_on.is_none() || closed.contains(&it.decision));
    let newest = entries.iter().take(NEWEST).chain(entries.iter().filter(is_here).take(NEWEST));
    let picked: Vec<_> = recent.chain(newest).collect();
    let ids: HashSet<_> = picked.iter().map(|it| it.decision).collect();
    let closers = entries.iter().filter(|it| it.closes.iter().any(|id| ids.contains(id)));
    picked.into_iter().chain(closers).map(|it| it.name.as_str()).collect()
}
