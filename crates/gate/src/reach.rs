//! The projects that a call reaches besides the one that its session works in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vetogate_effects::{Action, Call, Effect, EffectKind, Facts};

use crate::projects::{Finder, Project, Trust};

/// Options that move a program to another folder before it does anything.
const FOLDER_OPTIONS: [&str; 5] = ["-C", "--cwd", "--dir", "--directory", "--prefix"];
const MAX_FOLDER_CHANGES: usize = 64;

/// A project that judges part of a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reached<'a> {
    pub project: Project<'a>,
    /// Commands of the call run inside it, so it also judges the effects that have no path.
    pub is_entered: bool,
}

impl Reached<'_> {
    pub fn concerns(&self, effect: &Effect) -> bool {
        let root = &self.project.root;
        match paths(effect).as_slice() {
            [] => self.is_entered,
            paths => paths.iter().any(|path| path.starts_with(root) || removes(effect, root)),
        }
    }
}

/// `around` is the projects that hold the call's working directory.
pub fn reached<'a>(
    finder: Finder<'a>,
    call: &Call,
    around: Vec<Project<'a>>,
    effects: &[Effect],
) -> Vec<Reached<'a>> {
    let mut reached = Vec::new();
    let mut add = |project: Project<'a>, is_entered| {
        if !reached.iter().any(|known: &Reached<'_>| known.project.root == project.root) {
            reached.push(Reached { project, is_entered });
        }
    };
    around.into_iter().for_each(|project| add(project, true));
    for folder in entered(call, finder.facts.home(), effects) {
        finder.holding_named(&folder).into_iter().for_each(|project| add(project, true));
    }
    // Only a change is worth looking at each folder above it. The rest is matched against the list.
    let changed = effects.iter().filter(|effect| is_change(effect)).flat_map(paths);
    for folder in changed.filter_map(Path::parent).collect::<BTreeSet<_>>() {
        finder.holding(folder).into_iter().for_each(|project| add(project, false));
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
                Project { root: registered.root.clone(), trust: Trust::Accepted(registered) },
                false,
            );
        }
    }
    reached
}

/// The folders that the call plainly changes to. A wrong guess only adds a judge.
fn entered(call: &Call, home: &Path, effects: &[Effect]) -> BTreeSet<PathBuf> {
    let Action::Shell { command, .. } = &call.action else { return BTreeSet::new() };
    let pieces = command.split([';', '&', '|', '(', ')', '\n']).map(str::trim);
    let operands = pieces.filter_map(|it| it.strip_prefix("cd ").or(it.strip_prefix("pushd ")));
    let (mut here, mut folders) = (call.cwd.clone(), BTreeSet::new());
    for operand in operands.take(MAX_FOLDER_CHANGES) {
        let name = operand.trim_start().replace(['"', '\'', '\\'], "");
        let in_home = ["~/", "$HOME/"].iter().find_map(|start| name.strip_prefix(start));
        here = in_home.map_or_else(|| here.join(&name), |rest| home.join(rest));
        folders.insert(here.clone());
    }
    for effect in effects {
        let EffectKind::Run(run) = &effect.kind else { continue };
        let moves = |[option, _]: &&[String; 2]| FOLDER_OPTIONS.contains(&option.as_str());
        folders.extend(run.words.array_windows().filter(moves).map(|[_, to]| here.join(to)));
    }
    folders.retain(|folder| *folder != call.cwd && folder.is_dir());
    folders
}

fn paths(effect: &Effect) -> Vec<&Path> {
    match &effect.kind {
        EffectKind::Read(target)
        | EffectKind::Write { target, .. }
        | EffectKind::Delete { target, .. } => target.names().collect(),
        EffectKind::Search(search) => vec![&search.files.root],
        EffectKind::Discard(paths) | EffectKind::Commit(paths) => {
            paths.iter().map(PathBuf::as_path).collect()
        }
        EffectKind::Run(_) | EffectKind::Fetch { .. } | EffectKind::Act(_) => Vec::new(),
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
