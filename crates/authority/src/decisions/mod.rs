//! The decisions repository: dated Markdown, with the signatures beside it.
//!
//! [`Records`] reads and verifies from names and bytes alone, so the hook and CI reach the same
//! answer. [`RecordStore`] is the folder on this machine.

mod cache;
mod git;
mod history;
mod index;
mod origin;
mod record;
mod render;
mod sheet;
mod store;
mod terms;
mod validity;

use std::collections::{BTreeMap, HashMap, HashSet};

use vetogate_sys::Id;
use vetogate_text::markdown::Markdown;

pub use cache::PlanCache;
pub use origin::RecordOrigin;
pub use record::Record;
pub use sheet::{Sheet, skeleton};
pub use store::{RecordStore, WrittenRecord, dated_name};
pub use terms::{DETACHED, NO_GIT, RecordTerms, files_section, is_trunk, on_branch, title};
pub use validity::{PlanRequirements, ValidRecord, Void};
pub use vetogate_policy::sections::decisions::{SIGNATURE, signature_of};

/// A Markdown file that has no signature beside it.
#[derive(Debug, Clone)]
pub struct UnsignedPage {
    /// The file's name without `.md`.
    pub name: String,
    pub text: String,
}

impl UnsignedPage {
    /// The plan in it, if it is a complete one.
    pub fn sheet(&self) -> Option<Sheet> {
        Sheet::read(&Markdown::parse(&self.text).ok()?).ok()
    }
}

/// What a decisions folder holds. Nothing in it counts before [`Records::validate`] says so.
#[derive(Debug, Default)]
pub struct Records {
    records: Vec<Record>,
    drafts: Vec<UnsignedPage>,
    unreadable: Vec<String>,
    /// For each decision that is revoked or superseded, the index of the record that says so.
    closed: HashMap<Id, usize>,
    /// The Markdown of the records whose signature file is damaged, is missing or says otherwise.
    orphans: Vec<String>,
    /// The decisions that this machine has seen closed, perhaps in another checkout.
    closed_here: HashSet<Id>,
}

impl Records {
    /// Takes each file's path from the decisions folder, and its bytes. Of two files with one
    /// path, the later counts.
    pub fn read(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let (mut pages, mut signatures) = (BTreeMap::new(), BTreeMap::new());
        for (path, bytes) in files.into_iter().filter(|(path, _)| !path.contains('/')) {
            if let Some(name) = path.strip_suffix(SIGNATURE) {
                signatures.insert(name.to_owned(), bytes);
            } else if let Some(name) = path.strip_suffix(".md") {
                pages.insert(name.to_owned(), bytes);
            }
        }
        let mut all = Self::default();
        for (name, signature) in signatures {
            let page = pages.remove(&name).unwrap_or_default();
            let record = Record::parse(&name, &page, &signature);
            if !record.as_ref().is_some_and(|record| record.is_intact) {
                all.orphans.push(String::from_utf8_lossy(&page).into_owned());
            }
            match record {
                Some(record) => all.records.push(record),
                None => all.unreadable.push(name),
            }
        }
        all.records.sort_by_key(Record::made);
        all.closed = closers(&all.records);
        let draft =
            |(name, bytes)| Some(UnsignedPage { name, text: String::from_utf8(bytes).ok()? });
        all.drafts = pages.into_iter().filter_map(draft).collect();
        let rendered = all.drafts.iter().filter(|draft| render::is_rendered(&draft.text));
        all.orphans.extend(rendered.map(|draft| draft.text.clone()));
        all
    }

    /// Oldest first, by their signers' clocks.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn drafts(&self) -> &[UnsignedPage] {
        &self.drafts
    }

    /// The names whose signature file is damaged, or of a newer format.
    pub fn unreadable(&self) -> &[String] {
        &self.unreadable
    }

    /// Whether a record that has lost its signature file revoked or superseded this one. Its
    /// Markdown still says so.
    fn may_be_closed(&self, record: &Record) -> bool {
        self.orphans.iter().any(|page| render::closes(page, record))
    }

    /// The record that revokes or supersedes this one. A no needs no proof, so a plan does not
    /// come back to life when its successor is edited or that one's signer leaves.
    pub fn closer_of(&self, record: &Record) -> Option<&Record> {
        self.records.get(*self.closed.get(&record.claim().id)?)
    }
}

/// For each decision that is revoked or superseded, the index of the record that says so.
fn closers(records: &[Record]) -> HashMap<Id, usize> {
    let known: HashSet<_> = records.iter().map(|record| record.claim().id).collect();
    let mut closed = HashMap::new();
    for (index, closer) in records.iter().enumerate() {
        let ids = closer.closes();
        // Damage to the id shows nowhere in a revocation's Markdown. It still names the request.
        if closer.is_revocation() && !ids.iter().any(|id| known.contains(id)) {
            let meant = records.iter().filter(|it| {
                it.grant().is_some()
                    && it.claim().shown == closer.claim().shown
                    && it.made() <= closer.made()
            });
            closed.extend(meant.map(|record| (record.claim().id, index)));
        }
        closed.extend(ids.into_iter().map(|id| (id, index)));
    }
    closed
}
