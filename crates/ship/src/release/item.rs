//! What is remembered about a file or folder: its requests, its releases and its frozen copies.
//! The record only locates. An approval counts when its signature verifies.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_authority::drafts::{RECORD, item_folder, project_folder};
use vetogate_sign::RequestBody;
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{Clock, Lock, System, Version};

use super::frozen::place;
use super::{Digests, Frozen, ReleaseRequest, Result};

const MOST_SUBMISSIONS: usize = 40;
/// How many of the latest requests keep their copy. A site is large, and shipped often.
const DRAFT_COPIES: usize = 8;
const RELEASE_COPIES: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct Item {
    version: Version,
    /// Its path from the project's root.
    pub name: String,
    /// Oldest first, as are the shipments.
    pub submissions: Vec<Submission>,
    pub shipments: Vec<Shipment>,
    /// The files that production made in it.
    pub produced: Digests,
    /// The production that last began.
    pub producing: Option<Producing>,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Submission {
    pub number: u64,
    pub filed: Timestamp,
    pub shown: RequestBody,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Shipment {
    pub time: Timestamp,
    /// The name of its `[ship]` section.
    pub target: Option<String>,
    pub fingerprint: String,
    pub request: Option<u64>,
    /// False from the moment that it begins until it has ended well.
    pub is_done: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Producing {
    /// The request that approved the text, and the files that make up that text.
    pub request: u64,
    pub text: BTreeSet<String>,
}

impl Submission {
    pub fn release_request(&self) -> ReleaseRequest<'_> {
        ReleaseRequest(&self.shown)
    }
}

impl Item {
    pub fn open(system: &System, project: &str, name: &str) -> Result<Self> {
        let folder = item_folder(system, project, name);
        Ok(Self::load(&folder)?.unwrap_or_else(|| Self {
            version: Version,
            name: name.to_owned(),
            submissions: Vec::new(),
            shipments: Vec::new(),
            produced: Digests::new(),
            producing: None,
            folder,
        }))
    }

    pub fn all(system: &System, project: &str) -> Result<Vec<Self>> {
        let folders = files::children(&project_folder(system, project).join("items"))?;
        folders.iter().filter_map(|folder| Self::load(folder).transpose()).collect()
    }

    fn load(folder: &Path) -> Result<Option<Self>> {
        let item: Option<Self> = load_json(&folder.join(RECORD))?;
        Ok(item.map(|item| Self { folder: folder.to_owned(), ..item }))
    }

    /// Copies the item as it is now. The copy is dropped unless it is submitted.
    pub fn freeze(&self, root: &Path) -> Result<Frozen> {
        Frozen::take(&root.join(&self.name), &self.folder)
    }

    pub fn copy(&self, fingerprint: &str) -> Option<Frozen> {
        Frozen::open(&self.folder, fingerprint)
    }

    /// Keeps `frozen`, and only then lets `file` make the request that shows it.
    pub fn submit<E: From<super::ReleaseError>>(
        &mut self,
        frozen: &mut Frozen,
        shown: &RequestBody,
        file: impl FnOnce() -> Result<u64, E>,
    ) -> Result<u64, E> {
        frozen.keep(&self.folder)?;
        let number = file()?;
        self.change(|item| {
            item.submissions.retain(|earlier| earlier.number != number || earlier.shown != *shown);
            item.submissions.push(Submission {
                number,
                filed: Clock::real().now(),
                shown: shown.clone(),
            });
            item.submissions.drain(..item.submissions.len().saturating_sub(MOST_SUBMISSIONS));
        })?;
        self.prune()?;
        Ok(number)
    }

    /// Applies a change to the latest record, which another process may have written meanwhile.
    pub fn change(&mut self, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = Lock::take(&self.folder.join("lock"))?;
        if let Some(latest) = Self::load(&self.folder)? {
            *self = latest;
        }
        change(self);
        Ok(store_json(&self.folder.join(RECORD), self)?)
    }

    /// The last release to `target` that ended well.
    pub fn last_shipped(&self, target: Option<&str>) -> Option<&Shipment> {
        self.shipments.iter().rfind(|it| it.is_done && it.target.as_deref() == target)
    }

    fn prune(&self) -> Result<()> {
        let latest = |is_release: bool, count: usize| {
            let all = self.submissions.iter().rev().map(Submission::release_request);
            let alike = all.filter(move |it| it.publishing().is_some() == is_release);
            alike.take(count).filter_map(|it| it.fingerprint())
        };
        let targets: HashSet<_> = self.shipments.iter().map(|it| it.target.as_deref()).collect();
        let live = targets.into_iter().filter_map(|target| self.last_shipped(target));
        let wanted = latest(false, DRAFT_COPIES).chain(latest(true, RELEASE_COPIES));
        let wanted = wanted.chain(live.map(|shipment| shipment.fingerprint.as_str()));
        let wanted: HashSet<_> = wanted.map(|it| place(&self.folder, it)).collect();
        for path in files::children(&self.folder)? {
            // A name with a dot is the record, or a copy that is being made.
            let is_copy = path.file_name().is_some_and(|it| !it.to_string_lossy().contains('.'));
            if is_copy && path.is_dir() && !wanted.contains(&path) {
                // One that stays behind only takes room.
                let _ = fs::remove_dir_all(path);
            }
        }
        Ok(())
    }
}
