//! The work of `vetogate uninstall`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use vetogate_authority::{AcceptTarget, Acceptance, Registry, forget, project_root};
use vetogate_sys::System;

use crate::transaction::Transaction;

/// What is no longer to be guarded.
pub enum Extent<'a> {
    /// The project that holds this folder.
    ProjectAt(&'a Path),
    OutsideProjects,
    All,
}

/// Projects, and whether the folders outside projects are meant too.
pub struct Guarded {
    pub projects: BTreeSet<PathBuf>,
    pub outside_projects: bool,
}

/// An uninstall that has been worked out, and has changed nothing yet.
pub struct Uninstall {
    pub transaction: Transaction,
    pub leaving: Guarded,
    pub staying: Guarded,
}

impl Guarded {
    pub fn is_empty(&self) -> bool {
        self.projects.is_empty() && !self.outside_projects
    }
}

impl Uninstall {
    pub fn prepare(system: &System, extent: &Extent<'_>) -> Result<Self> {
        let (mut transaction, registry) = (Transaction::new(system)?, Registry::load(system)?);
        let registered = registry.projects.iter().map(|project| &project.root);
        let mut known: BTreeSet<PathBuf> =
            registered.chain(transaction.projects()).cloned().collect();
        let projects = match extent {
            Extent::All => known.clone(),
            Extent::OutsideProjects => BTreeSet::new(),
            Extent::ProjectAt(here) => {
                project_holding(system, here, &mut transaction, &mut known)?.into_iter().collect()
            }
        };
        let outside_stays = matches!(extent, Extent::ProjectAt(_));
        let staying = Guarded {
            projects: &known - &projects,
            outside_projects: registry.everywhere && outside_stays,
        };
        let leaving = Guarded { projects, outside_projects: registry.everywhere && !outside_stays };
        leaving.projects.iter().try_for_each(|root| transaction.remove(Some(root)))?;
        if staying.is_empty() {
            transaction.remove(None)?;
        }
        Ok(Self { transaction, leaving, staying })
    }

    pub fn changes_nothing(&self) -> bool {
        self.leaving.is_empty() && self.transaction.rows().is_empty()
    }

    pub fn commit(&mut self, system: &System) -> Result<()> {
        self.transaction.commit()?;
        let projects = self.leaving.projects.iter().map(|root| AcceptTarget::Project(root));
        for scope in projects.chain(self.leaving.outside_projects.then_some(AcceptTarget::User)) {
            forget(system, scope)?;
        }
        Ok(())
    }
}

/// The project that holds `here`, if it is among `known` or has moved from there.
fn project_holding(
    system: &System,
    here: &Path,
    transaction: &mut Transaction,
    known: &mut BTreeSet<PathBuf>,
) -> Result<Option<PathBuf>> {
    let by_record = || here.ancestors().find(|folder| known.contains(*folder)).map(PathBuf::from);
    let Some(root) = project_root(system, here).or_else(by_record) else { return Ok(None) };
    // A policy that does not parse must not stand in the way of removing it.
    let found = Acceptance::prepare(system, AcceptTarget::Project(&root)).ok();
    if let Some(from) = found.as_ref().and_then(|found| found.moved_from.as_ref()) {
        transaction.relocate(from, &root);
        known.remove(from);
        return Ok(Some(root));
    }
    let is_registered = Registry::load(system)?.projects.iter().any(|project| project.root == root);
    if !is_registered && found.is_some_and(|found| !found.first) {
        bail!(
            "this is a worktree, and shares its guard with the main checkout: run uninstall there"
        );
    }
    Ok(known.contains(&root).then_some(root))
}
