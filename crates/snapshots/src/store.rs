//! One project's snapshots, in the state folder. All its worktrees share them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_authority::finder::{ProjectFinder, ProjectState};
use vetogate_authority::{Accepted, Caching, InForce, Registry};
use vetogate_policy::Policy;
use vetogate_policy::sections::restore::Retention;
use vetogate_sys::files::{self, Keep};
use vetogate_sys::{Checkout, Disk, FileError, Lock, System, Version, digest, main_root, upwards};

use crate::error::Result;
use crate::objects::{ObjectId, Objects, Stored};
use crate::room::Limits;
use crate::snapshot::Snapshot;
use crate::stamp::Moment;
use crate::state::State;

pub struct Store<'a> {
    pub(crate) system: &'a System,
    folder: PathBuf,
    pub(crate) objects: Objects,
    /// The project's folder in its main worktree. `None` for the store of what is in no project.
    pub project: Option<PathBuf>,
    /// The same in the worktree at hand.
    pub worktree: Option<PathBuf>,
    /// The accepted policy. `None` where nothing is guarded.
    pub policy: Option<Policy>,
}

/// What is known of a store as a whole. All of it can be found out again.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    version: Version,
    pub project: Option<PathBuf>,
    /// The last whole state, from which the next one starts.
    pub latest: Option<String>,
    /// When it was begun. A file that had just changed then is read again.
    pub latest_began: Moment,
    /// `None` if it has to be counted.
    pub used_bytes: Option<u64>,
    /// Digests of what a person has been told is not kept.
    pub told: Vec<String>,
}

impl Summary {
    pub fn latest(&self) -> Option<ObjectId> {
        hex::FromHex::from_hex(self.latest.as_ref()?).ok()
    }
}

impl<'a> Store<'a> {
    /// That of the accepted project which holds `folder`, or else of its repository.
    pub fn at(system: &'a System, folder: &Path) -> Self {
        // A damaged list blocks every call, and should not also keep a person from their work.
        let registry = Registry::load(system).unwrap_or_default();
        let finder = ProjectFinder { registry: &registry, disk: &Disk::new(system) };
        let found = finder.holding_named(folder).pop();
        let policy = |id, root| {
            Some(InForce::load(system, Some(id), root, Caching::On).ok()??.accepted.policy)
        };
        if let Some((found, registered)) =
            found.as_ref().and_then(|it| Some((it, it.state.registered()?)))
        {
            let has_moved = matches!(found.state, ProjectState::Moved(_));
            let project = if has_moved { &found.root } else { &registered.root };
            let policy = Some(policy(&registered.id, Some(&found.root)).unwrap_or_default());
            let (project, worktree) = (Some(project.clone()), Some(found.root.clone()));
            return Self { project, worktree, policy, ..Self::named(system, &registered.id) };
        }
        let checkout = || upwards(&finder.resolved(folder), &system.home).find_map(Checkout::at);
        let worktree = found.as_ref().map(|it| it.root.clone()).or_else(|| Some(checkout()?.root));
        let worktree = worktree.filter(|root| !system.home.starts_with(root));
        let project = worktree.as_deref().map(main_root);
        let name = project.as_ref().map_or(Accepted::USER.into(), |it| it.to_string_lossy());
        let policy = registry.everywhere.then(|| policy(Accepted::USER, None).unwrap_or_default());
        Self { worktree, policy, project: project.clone(), ..Self::named(system, &name) }
    }

    pub(crate) fn named(system: &'a System, name: &str) -> Self {
        Self::in_folder(system, system.state.snapshots().join(digest(name)))
    }

    fn in_folder(system: &'a System, folder: PathBuf) -> Self {
        let objects = Objects::new(folder.join("objects"));
        Self { system, folder, objects, project: None, worktree: None, policy: None }
    }

    /// The stores of all projects.
    pub fn all(system: &'a System) -> Result<Vec<Self>> {
        let folders =
            files::children(&system.state.snapshots())?.into_iter().filter(|it| it.is_dir());
        let open = |folder| {
            let store = Self::in_folder(system, folder);
            let project = store.summary().ok().and_then(|it| it.project);
            match project.as_ref().map(|it| Self::at(system, it)) {
                Some(current) if current.is(&store) => current,
                _ => Self { worktree: project.clone(), project, ..store },
            }
        };
        Ok(folders.map(open).collect())
    }

    pub fn is(&self, other: &Self) -> bool {
        self.folder == other.folder
    }

    pub fn limits(&self) -> Limits {
        Limits::of(self.retention())
    }

    pub(crate) fn retention(&self) -> Retention {
        self.policy.as_ref().map_or_else(|| Policy::default().retention(), Policy::retention)
    }

    /// A path as a person in this worktree would name it.
    pub fn name_of(&self, path: &Path) -> PathBuf {
        let inside = self.worktree.as_ref().and_then(|root| path.strip_prefix(root).ok());
        inside.filter(|it| !it.as_os_str().is_empty()).unwrap_or(path).to_owned()
    }

    /// Whoever writes holds it, so that no object is swept before its snapshot is recorded.
    pub(crate) fn lock(&self, timeout: Duration) -> Result<Lock> {
        Ok(Lock::take_within(&self.folder.join("lock"), timeout)?)
    }

    pub(crate) fn summary(&self) -> Result<Summary> {
        Ok(files::load_if_sound(&self.folder.join("store.json"))?.unwrap_or_default())
    }

    pub(crate) fn save_summary(&self, summary: &Summary) -> Result<()> {
        Ok(files::cache_json(&self.folder.join("store.json"), summary)?)
    }

    pub(crate) fn records(&self) -> PathBuf {
        self.folder.join("records")
    }

    pub(crate) fn record_path(&self, number: u64) -> PathBuf {
        self.records().join(format!("{number}.json"))
    }

    pub(crate) fn save(&self, snapshot: &Snapshot) -> Result<()> {
        self.objects.flush()?;
        let path = self.record_path(snapshot.number);
        Ok(match self.objects.keep {
            Keep::Durably => files::store_json(&path, snapshot),
            Keep::AsCache => files::cache_json(&path, snapshot),
        }?)
    }

    /// `None` if there is no such snapshot here, or if it has expired.
    pub fn snapshot(&self, number: u64) -> Result<Option<Snapshot>> {
        let found: Option<Snapshot> = files::load_json(&self.record_path(number))?;
        Ok(found.filter(|it| it.expires > self.system.now()))
    }

    /// Those that have not expired, oldest first.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        let mut all = self.recorded()?;
        all.retain(|it| it.expires > self.system.now());
        self.follow_move(&mut all);
        Ok(all)
    }

    /// Points the snapshots that were taken in the project's former folder at its present one.
    fn follow_move(&self, all: &mut [Snapshot]) {
        let mut was_project: HashMap<PathBuf, bool> = HashMap::new();
        for Snapshot { worktree, state, end, .. } in all {
            let places = [worktree].into_iter().chain(end.as_mut().map(|it| &mut it.worktree));
            for place in places.filter(|it| **it != self.project) {
                let Some(folder) = place.clone() else { continue };
                let look = |folder: &PathBuf| {
                    self.objects
                        .get(Stored::<State>::at(*state))
                        .is_ok_and(|it| it.project == *folder)
                };
                if *was_project.entry(folder).or_insert_with_key(look) {
                    place.clone_from(&self.project);
                }
            }
        }
    }

    pub(crate) fn recorded(&self) -> std::result::Result<Vec<Snapshot>, FileError> {
        let mut all: Vec<Snapshot> = Vec::new();
        for path in files::children(&self.records())?.iter().filter(|it| !files::is_draft(it)) {
            all.extend(files::load_if_sound(path)?);
        }
        all.sort_by_key(|it| it.number);
        Ok(all)
    }

    pub(crate) fn state(&self, id: ObjectId) -> Result<State> {
        let state: State = self.objects.get(Stored::at(id))?;
        Ok(match &self.project {
            Some(project) => state.moved_to(project),
            None => state,
        })
    }
}
