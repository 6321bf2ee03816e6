//! A human accepting the policy files as they are now.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use vetogate_policy::{Changes, compare};
use vetogate_records::{
    Accepted, Broken, Compiled, FileError, FolderId, Gate, Log, LogEntry, Places, Registered,
    Registry, Repo, Sources, StateError, Status, digest, files,
};

use crate::disk::DiskFacts;
use crate::projects::{Finder, Trust};

const LOST: &str = "What was accepted before is missing or unreadable, so nothing can be compared with it: trust starts afresh";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope<'a> {
    /// The project with this root, together with the user's files.
    Project(&'a Path),
    /// The user's files alone, which then guard everything outside projects.
    User,
}

#[derive(Debug, thiserror::Error)]
pub enum AcceptError {
    #[error(transparent)]
    Broken(#[from] Broken),
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("another version was accepted in the meantime; run this again")]
    Overtaken,
}

/// The files are read once, so what is stored is exactly what the human was shown.
#[derive(Debug)]
pub struct Acceptance {
    pub root: Option<PathBuf>,
    /// Nothing has been accepted here before.
    pub first: bool,
    pub moved_from: Option<PathBuf>,
    pub sources: Sources,
    pub current: Compiled,
    /// Against the accepted copy, or else the defaults.
    pub changes: Changes,
    /// The accepted copy that this follows.
    pub previous: Option<Accepted>,
    id: String,
    places: Places,
}

impl Acceptance {
    pub fn prepare(places: &Places, scope: Scope<'_>) -> Result<Self, AcceptError> {
        let registry = Registry::load(places)?;
        let root = scope.root();
        let (id, moved_from) = identify(places, &registry, root.as_deref());
        let previous = id.as_deref().map(|id| load_copy(places, id)).transpose()?.flatten();
        let sources = Sources::read(places, root.as_deref())?;
        let current = sources.compile(places, root.as_deref())?;

        let before = previous.as_ref().and_then(|it| it.sources.compile(places, None).ok());
        let lost = id.is_some() && before.is_none();
        let mut changes = compare(&before.unwrap_or_default().policy, &current.policy);
        changes.loosens.extend(lost.then(|| LOST.to_owned()));
        compare_programs(previous.as_ref().map(|it| &it.sources), &sources, &mut changes);
        Ok(Self {
            first: id.is_none(),
            id: id.unwrap_or_else(|| new_id(root.as_deref())),
            places: places.clone(),
            root,
            moved_from,
            sources,
            current,
            changes,
            previous,
        })
    }

    pub fn loosens(&self) -> bool {
        !self.changes.loosens.is_empty()
    }

    /// The accepted copy already is these files.
    pub fn is_settled(&self) -> bool {
        self.moved_from.is_none()
            && self.previous.as_ref().is_some_and(|it| it.sources == self.sources)
    }

    /// Logs the decision, then stores the copy: nothing is in force that the log does not show.
    pub fn accept(&self, actor: &str) -> Result<(), AcceptError> {
        if self.is_settled() {
            return Ok(());
        }
        Registry::update(&self.places, |registry| {
            if !self.first && load_copy(&self.places, &self.id)? != self.previous {
                return Err(AcceptError::Overtaken);
            }
            let copy = Accepted::new(self.sources.clone(), actor, self.previous.as_ref());
            let item = format!("policy {}", copy.digest());
            let mut entry = LogEntry::new(Gate::Policy, item, Status::Accepted);
            (entry.reason, entry.actor) = (self.summary(), actor.to_owned());
            entry.project.clone_from(&self.root);
            Log::new(&self.places).append(&entry)?;
            copy.store(&self.places, &self.id)?;
            self.register(registry);
            Ok(())
        })
    }

    fn register(&self, registry: &mut Registry) {
        let Some(root) = &self.root else {
            registry.everywhere = true;
            return;
        };
        // Accepting in a worktree leaves the project registered where it was.
        let elsewhere = |it: &Registered| it.id == self.id && it.root != *root && it.root.exists();
        if self.moved_from.is_none() && registry.projects.iter().any(elsewhere) {
            return;
        }
        let repo = DiskFacts::new(&self.places, None).checkout_of(root).and_then(|checkout| {
            let within = root.strip_prefix(&checkout.root).ok()?.to_owned();
            Some(Repo { shared: checkout.shared_folder.clone(), within })
        });
        // A project without git may get a repository, and worktrees, later.
        let repo = repo.unwrap_or(Repo { shared: root.join(".git"), within: PathBuf::new() });
        registry.projects.retain(|other| other.id != self.id && other.root != *root);
        let (id, folder) = (self.id.clone(), FolderId::of(root));
        registry.projects.push(Registered { id, root: root.clone(), folder, repo });
    }

    fn summary(&self) -> String {
        let lists = [("Loosens", &self.changes.loosens), ("Tightens", &self.changes.tightens)];
        let parts = lists.iter().filter(|(_, list)| !list.is_empty());
        let parts = parts.map(|(verb, list)| format!(" {verb}: {}.", list.join("; ")));
        format!("Unsigned.{}", parts.collect::<String>())
    }
}

/// Stops guarding a project, or everything outside projects. Returns whether it was guarded.
pub fn forget(places: &Places, scope: Scope<'_>) -> Result<bool, AcceptError> {
    let root = scope.root();
    let (Some(id), _) = identify(places, &Registry::load(places)?, root.as_deref()) else {
        return Ok(false);
    };
    let mut entry = LogEntry::new(Gate::Setup, "policy", Status::Removed);
    (entry.from, entry.project) = (Status::Accepted, root);
    (entry.reason, entry.actor) = ("Uninstalled.".to_owned(), person());
    Registry::update(places, |registry| {
        Log::new(places).append(&entry)?;
        registry.everywhere &= id != Accepted::USER;
        registry.projects.retain(|registered| registered.id != id);
        Ok::<_, AcceptError>(())
    })?;
    Accepted::remove(places, &id)?;
    Ok(true)
}

/// The log's name for whoever is at the terminal. It is a label, and proves nothing.
pub fn person() -> String {
    std::env::var("USER").unwrap_or_else(|_| "user".to_owned())
}

impl Scope<'_> {
    fn root(self) -> Option<PathBuf> {
        match self {
            Self::Project(root) => Some(files::resolved(root)),
            Self::User => None,
        }
    }
}

/// The id of the accepted copy, if there should be one, and where the project was if it moved.
fn identify(
    places: &Places,
    registry: &Registry,
    root: Option<&Path>,
) -> (Option<String>, Option<PathBuf>) {
    let Some(root) = root else {
        return (registry.everywhere.then(|| Accepted::USER.to_owned()), None);
    };
    match (Finder { registry, facts: &DiskFacts::new(places, None) }).trust_at(root) {
        Some(Trust::Accepted(it)) => (Some(it.id.clone()), None),
        Some(Trust::Moved(it)) => (Some(it.id.clone()), Some(it.root.clone())),
        Some(Trust::Unaccepted) | None => (None, None),
    }
}

/// It has the time in it, so that a new project at an old path inherits nothing.
fn new_id(root: Option<&Path>) -> String {
    root.map_or(Accepted::USER.to_owned(), |root| {
        digest(format!("{} {}", root.display(), Timestamp::now())).chars().take(16).collect()
    })
}

/// A damaged copy counts as a missing one, which accepting replaces.
fn load_copy(places: &Places, id: &str) -> Result<Option<Accepted>, StateError> {
    match Accepted::load(places, id) {
        Err(StateError::Damaged { .. }) => Ok(None),
        other => other,
    }
}

/// Program files only add effects, so a new one tightens and any other change may loosen.
fn compare_programs(before: Option<&Sources>, after: &Sources, changes: &mut Changes) {
    let before = before.map_or(&[][..], |sources| &sources.programs);
    for old in before.iter().filter(|old| !after.programs.contains(old)) {
        changes.loosens.push(format!("The program file {} is changed or removed", old.name));
    }
    for new in &after.programs {
        if !before.iter().any(|old| (old.in_project, &old.name) == (new.in_project, &new.name)) {
            changes.tightens.push(format!("The program file {} is added", new.name));
        }
    }
}
