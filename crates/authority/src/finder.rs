//! Which projects hold a folder.

use std::path::{Path, PathBuf};

use vetogate_sys::{Disk, POLICY_FILE, System, upwards};

use crate::{
    Accepted, FolderId, PlaceInRepository, ProjectPolicy, Registered, Registry, StateError,
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundProject<'a> {
    /// The root in the worktree at hand.
    pub root: PathBuf,
    pub state: ProjectState<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProjectState<'a> {
    /// A human has accepted a policy for it, whether or not the file is still there.
    Accepted(&'a Registered),
    /// It was accepted at another path.
    Moved(&'a Registered),
    /// It has a policy file that nobody here has accepted: a clone, or a planted file.
    Unaccepted,
}

impl<'a> ProjectState<'a> {
    pub fn registered(self) -> Option<&'a Registered> {
        match self {
            Self::Accepted(registered) | Self::Moved(registered) => Some(registered),
            Self::Unaccepted => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct ProjectFinder<'a> {
    pub registry: &'a Registry,
    pub disk: &'a Disk<'a>,
}

impl<'a> ProjectFinder<'a> {
    /// The projects that hold `folder`, innermost first, up to the first that was accepted. So the
    /// last one's settings apply, and a policy file planted below it can only add objections.
    pub fn holding(self, folder: &Path) -> Vec<FoundProject<'a>> {
        let mut projects = Vec::new();
        for root in upwards(folder, &self.disk.system.home) {
            let Some(state) = self.state_at(root) else { continue };
            projects.push(FoundProject { root: root.to_owned(), state });
            if matches!(state, ProjectState::Accepted(_)) {
                break;
            }
        }
        projects
    }

    /// Like [`ProjectFinder::holding`], for a folder whose name may go through links.
    pub fn holding_named(self, folder: &Path) -> Vec<FoundProject<'a>> {
        // A folder that is reached through a link in a project is still under that project's policy.
        let found = self.holding(&self.resolved(folder));
        if found.is_empty() { self.holding(folder) } else { found }
    }

    /// The folder with links followed. A registered root is known to have none.
    pub fn resolved(self, folder: &Path) -> PathBuf {
        let is_root = self.registry.projects.iter().any(|registered| registered.root == folder);
        if is_root { folder.to_owned() } else { self.disk.resolved(folder) }
    }

    /// What the folder is, if it is the root of a project.
    pub fn state_at(self, root: &Path) -> Option<ProjectState<'a>> {
        let all = || self.registry.projects.iter();
        let is_worktree = |it: &&Registered| self.is_in(&it.repo, root);
        if let Some(registered) =
            all().find(|it| it.root == root).or_else(|| all().find(is_worktree))
        {
            return Some(ProjectState::Accepted(registered));
        }
        if root == self.disk.system.config || self.disk.file_type(&root.join(POLICY_FILE)).is_err()
        {
            return None;
        }
        let folder = FolderId::of(root);
        let moved = all().find(|it| folder.is_some() && it.folder == folder);
        Some(moved.map_or(ProjectState::Unaccepted, ProjectState::Moved))
    }

    /// Whether `root` is the project's place in some worktree of its repository.
    fn is_in(self, repo: &PlaceInRepository, root: &Path) -> bool {
        let top = root.ancestors().nth(repo.within.components().count());
        let checkout =
            top.filter(|_| root.ends_with(&repo.within)).and_then(|top| self.disk.checkout_at(top));
        checkout.is_some_and(|checkout| checkout.shared_folder == repo.shared)
    }
}

/// The root of the project that a command run in `folder` is about: the nearest one.
pub fn project_root(system: &System, folder: &Path) -> Option<PathBuf> {
    // A damaged list is reported by whatever is then done with the project.
    let registry = Registry::load(system).unwrap_or_default();
    let finder = ProjectFinder { registry: &registry, disk: &Disk::new(system) };
    finder.holding_named(folder).into_iter().next().map(|project| project.root)
}

/// Who decides for what happens in `folder`: the accepted project that holds it, or else the user.
pub fn project_at(system: &System, folder: &Path) -> Result<Option<ProjectPolicy>, StateError> {
    let registry = Registry::load(system)?;
    let finder = ProjectFinder { registry: &registry, disk: &Disk::new(system) };
    let leading = finder.holding_named(folder).pop();
    match leading.as_ref().and_then(|it| it.state.registered().zip(Some(&it.root))) {
        Some((registered, root)) => ProjectPolicy::load(system, &registered.id, Some(root)),
        None if registry.everywhere => ProjectPolicy::load(system, Accepted::USER, None),
        None => Ok(None),
    }
}
