//! The stored record of a file or folder: its requests, its releases and its frozen copies. The
//! record is not trusted: an approval counts only if its signature verifies.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_authority::DecisionStatus;
use vetogate_authority::items::{RECORD, ReleaseRequest, Submission, item_folder};
use vetogate_sign::{Kind, RequestBody};
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{Lock, System, Version};

use super::frozen::place;
use super::{Digests, FileManifest, Frozen, Result};

const MOST_SUBMISSIONS: usize = 40;
/// How many of the latest requests keep their copy. A site is large, and shipped often.
const DRAFT_COPIES: usize = 8;
const RELEASE_COPIES: usize = 2;

#[derive(Serialize, Deserialize)]
pub struct ReleaseItem {
    version: Version,
    /// Its path from the project's root.
    pub name: String,
    /// Oldest first, as are the shipments.
    pub submissions: Vec<Submission>,
    pub shipments: Vec<Shipment>,
    /// The files that `vetogate produce` made in it.
    pub produced: Digests,
    /// The latest run of `vetogate produce`.
    pub producing: Option<Producing>,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Shipment {
    pub time: Timestamp,
    /// The name of its `[ship]` section.
    pub target: Option<String>,
    pub fingerprint: String,
    pub request: Option<u64>,
    /// False until the deploy has succeeded.
    pub is_done: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Producing {
    /// The request that approved the text, and the files that make up that text.
    pub request: u64,
    pub text: BTreeSet<String>,
}

impl ReleaseItem {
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
        let folders = files::children(&system.state.shipping(project).join("items"))?;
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

    /// Stores `frozen` before `file` files the request, so that its preview exists from the start.
    pub fn submit(
        &mut self,
        frozen: &mut Frozen,
        shown: &RequestBody,
        filed: Timestamp,
        file: impl FnOnce() -> Result<u64>,
    ) -> Result<u64> {
        frozen.keep(&self.folder)?;
        let number = file()?;
        self.change(|item| {
            item.submissions.retain(|earlier| earlier.number != number || *earlier.shown != *shown);
            item.submissions.push(Submission { number, filed, shown: Arc::new(shown.clone()) });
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

    /// Refines `status`, which goes by signatures alone, by comparing `shown` with the files at
    /// `root` as they are now.
    pub fn narrow(
        &self,
        status: DecisionStatus,
        shown: &RequestBody,
        root: &Path,
    ) -> DecisionStatus {
        if !matches!(status, DecisionStatus::Waiting | DecisionStatus::InForce) {
            return status;
        }
        let request = ReleaseRequest(shown);
        let now = FileManifest::of(&root.join(&self.name)).ok();
        let covered = if request.kind() == Kind::Draft {
            now.and_then(|it| it.text(&self.produced))
        } else {
            now
        };
        let place = self.submissions.iter().rposition(|it| *it.shown == *shown);
        let later = place.and_then(|place| self.submissions.get(place + 1..)).unwrap_or_default();
        status.of_item(request, later, covered.map(|it| it.fingerprint()).as_deref())
    }

    /// The last successful release to `target`.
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
                // A copy that cannot be removed only wastes space.
                let _ = fs::remove_dir_all(path);
            }
        }
        Ok(())
    }
}
