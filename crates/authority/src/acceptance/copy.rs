//! Finding, replacing and giving up the accepted copy of a project.

use std::path::PathBuf;

use vetogate_sign::{Invalid, Proof};
use vetogate_sys::{Disk, Id, System};

use super::{AcceptError, AcceptTarget};
use crate::decisions::RecordStore;
use crate::finder::{ProjectFinder, ProjectState};
use crate::{
    Accepted, Checkpoint, FolderId, Log, LogEntry, LogStatus, PlaceInRepository, Registered,
    Registry, StateError, person,
};

/// The place of one accepted copy, and what it held when it was read.
#[derive(Debug, Clone)]
pub(super) struct Slot {
    pub system: System,
    pub root: Option<PathBuf>,
    pub state: SlotState,
    pub moved_from: Option<PathBuf>,
    pub copy: Option<Accepted>,
    id: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum SlotState {
    New,
    Guarded,
    /// Uninstalled, with its signers remembered.
    Retired,
}

impl Slot {
    pub fn find(system: &System, scope: AcceptTarget<'_>) -> Result<Self, AcceptError> {
        let (registry, root) = (Registry::load(system)?, scope.root());
        let (state, id, moved_from) = match &root {
            None if registry.everywhere => (SlotState::Guarded, Accepted::USER.to_owned(), None),
            None if load(system, Accepted::USER)?.is_some() => {
                (SlotState::Retired, Accepted::USER.to_owned(), None)
            }
            None => (SlotState::New, Accepted::USER.to_owned(), None),
            Some(root) => {
                let retired = Registry::of(registry.retired.clone());
                let disk = &Disk::new(system);
                let among = |registry| ProjectFinder { registry, disk }.state_at(root);
                match (among(&registry), among(&retired).and_then(ProjectState::registered)) {
                    (Some(ProjectState::Accepted(it)), _) => {
                        (SlotState::Guarded, it.id.clone(), None)
                    }
                    (Some(ProjectState::Moved(it)), _) => {
                        (SlotState::Guarded, it.id.clone(), Some(it.root.clone()))
                    }
                    (_, Some(it)) => (SlotState::Retired, it.id.clone(), None),
                    // Random, so that a new project at an old path inherits nothing.
                    _ => (SlotState::New, Id::random().map_err(Invalid::from)?.to_string(), None),
                }
            }
        };
        let copy = load(system, &id)?;
        Ok(Self { system: system.clone(), root, state, moved_from, copy, id })
    }

    /// Reads the copy after accepting any later version that is signed and in the project.
    pub fn current(system: &System, scope: AcceptTarget<'_>) -> Result<Self, AcceptError> {
        let mut slot = Self::find(system, scope)?;
        if let Some(root) = &slot.root {
            slot.copy = slot.copy.map(|it| it.caught_up(system, &slot.id, root)).transpose()?;
        }
        Ok(slot)
    }

    /// Logs the decision, then stores the copy: nothing is in force that the log does not show.
    pub fn replace(
        &self,
        next: &Accepted,
        reason: String,
        signed: Option<(&Proof, &vetogate_sign::Trust)>,
    ) -> Result<(), AcceptError> {
        let published = Registry::update(&self.system, |registry| {
            let stored = load(&self.system, &self.id)?;
            if stored.as_ref().map(Accepted::digest) != self.copy.as_ref().map(Accepted::digest) {
                return Err(AcceptError::Overtaken);
            }
            let published = self.root.as_ref().map(|root| next.chain.publish(root)).transpose()?;
            Log::new(&self.system).append(&next.log_entry(self.root.as_deref(), reason, signed))?;
            next.store(&self.system, &self.id)?;
            registry.retired.retain(|retired| retired.id != self.id);
            self.register(registry);
            Ok(published == Some(true))
        })?;
        let policy = next.chain.head().filter(|_| published).and_then(|it| it.version.policy());
        if let Some((policy, root)) = policy.zip(self.root.as_ref()) {
            // The version is in force here either way, and `vetogate decisions` says what is not pushed.
            let _ = RecordStore::of(&self.system, &policy, root)
                .share_chain(&next.project, &next.actor);
        }
        Ok(())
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
        let repo = Disk::new(&self.system).checkout_of(root).and_then(|checkout| {
            let within = root.strip_prefix(&checkout.root).ok()?.to_owned();
            Some(PlaceInRepository { shared: checkout.shared_folder.clone(), within })
        });
        // A project without git may get a repository, and worktrees, later.
        let repo =
            repo.unwrap_or(PlaceInRepository { shared: root.join(".git"), within: PathBuf::new() });
        registry.projects.retain(|other| other.id != self.id && other.root != *root);
        let (id, folder) = (self.id.clone(), FolderId::of(root));
        registry.projects.push(Registered { id, root: root.clone(), folder, repo });
    }
}

/// Stops guarding a project, or everything outside projects. Returns whether it was guarded.
///
/// A copy that lists signers is kept. Otherwise uninstalling and setting up again would remove them.
pub fn forget(system: &System, scope: AcceptTarget<'_>) -> Result<bool, AcceptError> {
    let Slot { state: SlotState::Guarded, id, root, copy, .. } = Slot::find(system, scope)? else {
        return Ok(false);
    };
    let compiled = copy.and_then(|copy| copy.sources.compile(system, None).ok());
    let has_signers = compiled.is_some_and(|it| it.policy.signers().next().is_some());
    let mut entry = LogEntry::new(Checkpoint::Setup, "policy", LogStatus::Removed);
    (entry.from, entry.project) = (LogStatus::Accepted, root);
    (entry.reason, entry.actor) = ("Uninstalled.".to_owned(), person());
    Registry::update(system, |registry| {
        Log::new(system).append(&entry)?;
        registry.everywhere &= id != Accepted::USER;
        let leaving: Vec<_> = registry.projects.extract_if(.., |it| it.id == id).collect();
        registry.retired.extend(leaving.into_iter().filter(|_| has_signers));
        Ok::<_, AcceptError>(())
    })?;
    if !has_signers {
        Accepted::remove(system, &id)?;
    }
    Ok(true)
}

/// A damaged copy counts as a missing one, which accepting replaces.
fn load(system: &System, id: &str) -> Result<Option<Accepted>, StateError> {
    match Accepted::load(system, id) {
        Err(StateError::Damaged { .. }) => Ok(None),
        other => other,
    }
}
