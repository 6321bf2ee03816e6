//! Who decides for a project, and on what terms, by its accepted policy alone.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vetogate_policy::Policy;
use vetogate_sign::{PublicKey, Trust, Verified};
use vetogate_sys::{System, files};

use crate::{Accepted, Registry, StateError, trust};

/// The project of a request that is about this whole machine, such as ending a pause.
pub const MACHINE: &str = "machine";

#[derive(Debug, Clone)]
pub struct ProjectPolicy {
    /// What requests and decisions call the project.
    pub name: String,
    /// `None` for the user's policy, which guards everything outside projects.
    pub root: Option<PathBuf>,
    pub policy: Policy,
}

impl ProjectPolicy {
    /// `id` names the accepted copy. If that is missing or does not compile, nobody can sign.
    pub fn load(
        system: &System,
        id: &str,
        root: Option<&Path>,
    ) -> Result<Option<Self>, StateError> {
        Ok(Accepted::load(system, id)?.and_then(|copy| Self::of(system, copy, root)))
    }

    fn of(system: &System, copy: Accepted, root: Option<&Path>) -> Option<Self> {
        let policy = copy.sources.compile(system, root).ok()?.policy;
        Some(Self { name: copy.project, root: root.map(Path::to_owned), policy })
    }

    pub fn all(system: &System) -> Result<Vec<Self>, StateError> {
        Ok(Self::compiled(system, copies(system)?))
    }

    pub fn named(system: &System, name: &str) -> Result<Option<Self>, StateError> {
        Ok(Self::clones(system, name)?.into_iter().next())
    }

    /// The project's clones on this machine. The first has the latest version of its policy.
    pub fn clones(system: &System, name: &str) -> Result<Vec<Self>, StateError> {
        let mut clones = copies(system)?;
        clones.retain(|(copy, _)| copy.project == name);
        clones.sort_by_key(|(copy, root)| {
            let version = copy.chain.head().map(|head| head.version.number);
            (Reverse(version), !root.as_deref().is_some_and(Path::exists))
        });
        Ok(Self::compiled(system, clones))
    }

    fn compiled(system: &System, copies: Vec<(Accepted, Option<PathBuf>)>) -> Vec<Self> {
        let compile = |(copy, root): (_, Option<PathBuf>)| Self::of(system, copy, root.as_deref());
        copies.into_iter().filter_map(compile).collect()
    }

    pub fn trust(&self) -> Trust {
        trust(&self.name, self.policy.signers())
    }

    /// Every signer who is accepted on this machine, as the signers of `project`.
    pub fn everyone(system: &System, project: &str) -> Result<Trust, StateError> {
        let mut signers: Vec<vetogate_sign::Signer> = Vec::new();
        for mut signer in Self::all(system)?.iter().flat_map(|it| it.trust().signers) {
            // Two projects may call one person by different names.
            if let Some(known) = signers.iter().find(|known| known.key == signer.key) {
                signer.name.clone_from(&known.name);
            }
            if !signers.contains(&signer) {
                signers.push(signer);
            }
        }
        Ok(Trust { project: project.to_owned(), signers })
    }

    /// False only if it is certain that no project on this machine has a signer.
    pub(crate) fn may_have_signers(system: &System) -> Result<bool, StateError> {
        let (registry, readable) = (Registry::load(system)?, Self::all(system)?);
        let is_lost = registry == Registry::default()
            && !files::children(&system.state.accepted())?.is_empty();
        Ok(is_lost
            || readable.len() < registry.projects.len() + usize::from(registry.everywhere)
            || readable.iter().any(|it| it.policy.signers().next().is_some()))
    }

    /// Whether each person who signed, as `theirs` knows them, has a key here too.
    pub fn lists_signers_of(&self, verified: &Verified, theirs: &Trust) -> bool {
        let (own, theirs) = (self.trust().signers, &theirs.signers);
        let kind = verified.decision().kind;
        let may_sign = |key: &PublicKey| own.iter().any(|it| it.key == *key && it.may_sign(kind));
        let is_listed =
            |name: &String| theirs.iter().any(|it| it.name == *name && may_sign(&it.key));
        verified.signers().iter().all(is_listed)
    }

    /// The signer whose agents run here: the only one with a key on this machine.
    pub fn person(&self, system: &System) -> Option<String> {
        let notes = files::children(&system.state.keys()).ok()?;
        let notes = notes.iter().filter(|path| path.extension().is_some_and(|it| it == "pub"));
        let keys: Vec<PublicKey> = notes
            .filter_map(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok())
            .collect();
        let signers = self.trust().signers.into_iter().filter(|signer| keys.contains(&signer.key));
        let mut names: BTreeSet<_> = signers.map(|signer| signer.name).collect();
        names.pop_first().filter(|_| names.is_empty())
    }

    /// What a person calls the project.
    pub fn title(&self) -> String {
        let folder = self.root.as_deref().and_then(Path::file_name);
        folder.map_or("outside projects".into(), |name| name.to_string_lossy().into_owned())
    }
}

/// Each accepted copy, with its project's root. A damaged one stops its own project, and not the others.
fn copies(system: &System) -> Result<Vec<(Accepted, Option<PathBuf>)>, StateError> {
    let registry = Registry::load(system)?;
    let projects = registry.projects.iter().map(|it| (it.id.as_str(), Some(it.root.clone())));
    let all = projects.chain(registry.everywhere.then_some((Accepted::USER, None)));
    Ok(all.filter_map(|(id, root)| Some((Accepted::load(system, id).ok()??, root))).collect())
}
