//! The projects that a call reaches besides the one that its session works in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_authority::finder::{FoundProject, ProjectFinder, ProjectState};
use vetogate_effects::{Call, Effect, EffectKind, word};

/// A project that judges part of a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reached<'a> {
    pub project: FoundProject<'a>,
    /// The call starts inside it, so it judges every effect that has no path.
    holds_call: bool,
    /// Its folders in which commands of the call work, as the effects spell them.
    entered: BTreeSet<Rc<str>>,
}

impl Reached<'_> {
    pub fn concerns(&self, effect: &Effect) -> bool {
        let root = &self.project.root;
        match paths(effect).as_slice() {
            [] => {
                self.holds_call
                    || effect.origin.folder.as_ref().is_some_and(|it| self.entered.contains(it))
            }
            paths => paths.iter().any(|path| path.starts_with(root) || removes(effect, root)),
        }
    }
}

/// `around` is the projects that hold the call's working directory.
pub fn reached<'a>(
    finder: ProjectFinder<'a>,
    call: &Call,
    around: Vec<FoundProject<'a>>,
    effects: &[Effect],
) -> Vec<Reached<'a>> {
    let holding_call = |project| Reached { project, holds_call: true, entered: BTreeSet::new() };
    let mut reached: Vec<_> = around.into_iter().map(holding_call).collect();
    let mut add = |project: FoundProject<'a>, folder: Option<Rc<str>>| match reached
        .iter_mut()
        .find(|known| known.project.root == project.root)
    {
        Some(known) => known.entered.extend(folder),
        None => {
            let entered = folder.into_iter().collect();
            reached.push(Reached { project, holds_call: false, entered });
        }
    };
    let folders: BTreeSet<_> = effects.iter().filter_map(|it| it.origin.folder.as_ref()).collect();
    for folder in folders {
        // A partly known folder is in the projects that hold its known part.
        let path = Path::new(&**folder);
        let known = path.ancestors().find(|it| word::is_known(&it.to_string_lossy()));
        let elsewhere = known.filter(|known| known.is_absolute() && *known != call.cwd);
        for project in elsewhere.into_iter().flat_map(|known| finder.holding_named(known)) {
            add(project, Some(folder.clone()));
        }
    }
    // Only a change is worth looking at each folder above it. The rest is matched against the list.
    let changed = effects.iter().filter(|effect| is_change(effect)).flat_map(paths);
    let folders = changed.filter(|path| path.is_absolute()).filter_map(Path::parent);
    for folder in BTreeSet::from_iter(folders.map(Path::as_os_str)) {
        finder.holding(folder.as_ref()).into_iter().for_each(|project| add(project, None));
    }
    for effect in effects {
        let holders = paths(effect).into_iter().filter_map(|path| {
            let holding = finder.registry.projects.iter().filter(|it| path.starts_with(&it.root));
            holding.max_by_key(|it| it.root.as_os_str().len())
        });
        let removed = finder
            .registry
            .projects
            .iter()
            .filter(|it| removes(effect, &it.root) && it.root.exists());
        for registered in holders.chain(removed) {
            add(
                FoundProject {
                    root: registered.root.clone(),
                    state: ProjectState::Accepted(registered),
                },
                None,
            );
        }
    }
    reached
}

fn paths(effect: &Effect) -> Vec<&Path> {
    match &effect.kind {
        EffectKind::Read(target)
        | EffectKind::Write { target, .. }
        | EffectKind::Delete { target, .. } => target.names().collect(),
        EffectKind::Search(search) | EffectKind::Probe(search) => vec![&search.files.root],
        EffectKind::CommitChanges { root, .. } => vec![root],
        EffectKind::Discard(paths) | EffectKind::Commit(paths) => {
            paths.iter().map(PathBuf::as_path).collect()
        }
        EffectKind::Run(_) | EffectKind::Fetch { .. } | EffectKind::Operation(_) => Vec::new(),
    }
}

fn is_change(effect: &Effect) -> bool {
    matches!(
        effect.kind,
        EffectKind::Write { .. } | EffectKind::Delete { .. } | EffectKind::Discard(_)
    )
}

fn removes(effect: &Effect, folder: &Path) -> bool {
    matches!(&effect.kind, EffectKind::Delete { target, .. } if folder.starts_with(&target.path))
}
