//! Plans that have been verified, so that a covered edit need not look through the records.
//!
//! An entry says only that these exact bytes verified under these signers, while the folder held
//! these files. It is in the state folder, so it is as safe from agents as the accepted policy.
//! A path that it does not cover is looked up in the records.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sys::{Cache, Digest, Id, files};

use super::store::settled_stamp;
use super::{PlanRequirements, Record, RecordStore, RecordTerms, Records};
use crate::status::counts_from;
use crate::store::Tallies;

pub struct PlanCache<'a> {
    store: &'a RecordStore<'a>,
    cache: Cache,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    decision: Id,
    files: [Digest; 2],
    paths: Vec<String>,
    /// When it counts, in Unix time.
    term: Range<i64>,
    summary: String,
}

impl<'a> PlanCache<'a> {
    /// `terms` is whatever decides which records count: the signers, the branch and so on. Load
    /// it before reading the records, so that one which arrives meanwhile makes it stale.
    pub fn load(store: &'a RecordStore<'a>, terms: &impl Serialize) -> Self {
        let terms = postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), terms)).ok();
        let name = format!("plans-{}", files::name_for((&store.folder, &terms)));
        let cache = Cache::new(store.system, &name, terms.zip(settled_stamp(&store.folder)));
        Self { store, entries: cache.load().unwrap_or_default(), cache }
    }

    /// The summary of a plan that opens the path, and whose files are still those that verified.
    pub fn opening(&self, path: &str, now: Timestamp) -> Option<&str> {
        let holds = |entry: &&Entry| {
            entry.term.contains(&now.as_second())
                && RecordTerms::any_opens(&entry.paths, path)
                && self
                    .store
                    .bytes_of(&entry.name)
                    .is_some_and(|it| it.map(Digest::of) == entry.files)
                && self.needs_no_check(entry.decision)
        };
        self.entries.iter().find(holds).map(|entry| entry.summary.as_str())
    }

    /// False if the plan was revoked or superseded here, or could be revoked in a remote inbox.
    fn needs_no_check(&self, plan: Id) -> bool {
        let tally = Tallies::new(self.store.system).get(plan);
        tally.is_ok_and(|tally| !tally.revoked && tally.remote.is_none())
    }

    /// Verifies a record once more, from the very bytes whose digests are then kept.
    pub fn remember(
        mut self,
        all: &Records,
        requirements: &PlanRequirements,
        record: &Record,
        summary: &str,
    ) {
        let Some([page, signature]) = self.store.bytes_of(&record.name) else { return };
        if let Some(read) = Record::parse(&record.name, &page, &signature)
            && read.shown == record.shown
            && let Ok(valid) = all.validate(&read, requirements)
        {
            self.entries.retain(|entry| entry.name != record.name);
            self.entries.push(Entry {
                name: read.name.clone(),
                decision: read.claim().id,
                files: [page, signature].map(Digest::of),
                paths: read.terms().paths().into_iter().map(str::to_owned).collect(),
                term: counts_from(read.made()).as_second()..valid.expires.as_second(),
                summary: summary.to_owned(),
            });
            self.cache.store(&self.entries);
        }
    }
}
