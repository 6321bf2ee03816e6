use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use vetogate_authority::{Acceptance, Registry, Scope, forget, project_root};
use vetogate_setup::{Plan, short};
use vetogate_sys::System;

use crate::setup::interview::can_ask;
use crate::setup::{self, usage};
use crate::terminal::{Exit, GOOD, confirm, paint};

/// Stop guarding this project, and take out what init put in
#[derive(clap::Args)]
pub struct Args {
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Stop guarding the folders outside projects, and leave projects as they are
    #[arg(long)]
    user: bool,
    /// Stop guarding every project and folder
    #[arg(long, conflicts_with = "user")]
    all: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    if !args.yes && !can_ask() {
        return usage("uninstall asks for confirmation, and there is no terminal: add --yes");
    }
    let system = System::from_env()?;
    let (mut plan, registry) = (Plan::new(&system)?, Registry::load(&system)?);
    let registered = registry.projects.iter().map(|project| &project.root);
    let mut staying: BTreeSet<PathBuf> = registered.chain(plan.projects()).cloned().collect();
    let leaving = match args {
        Args { all: true, .. } => staying.clone(),
        Args { user: true, .. } => BTreeSet::new(),
        _ => this_project(&system, &mut plan, &mut staying)?.into_iter().collect(),
    };
    let ends_everywhere = registry.everywhere && (args.user || args.all);
    staying.retain(|root| !leaving.contains(root));
    leaving.iter().try_for_each(|root| plan.remove(Some(root)))?;
    let is_last = staying.is_empty() && (ends_everywhere || !registry.everywhere);
    if is_last {
        plan.remove(None)?;
    }
    if leaving.is_empty() && !ends_everywhere && plan.rows().is_empty() {
        let hint =
            if registry.everywhere { " To stop guarding every folder, add --user." } else { "" };
        outln!("Nothing to take out here.{hint}")?;
        return Ok(Exit::Done);
    }

    let mut names: Vec<_> = leaving.iter().map(|root| short(root, None, &system)).collect();
    names.extend(ends_everywhere.then(|| "the folders outside projects".to_owned()));
    if !args.yes && !confirm(&format!("Stop guarding {}?", names.join(", ")))? {
        outln!("Nothing was changed.")?;
        return Ok(Exit::Refused);
    }
    plan.commit()?;
    for scope in leaving
        .iter()
        .map(|root| Scope::Project(root))
        .chain(ends_everywhere.then_some(Scope::User))
    {
        forget(&system, scope)?;
    }
    setup::show_files(&plan, leaving.first().filter(|_| !args.all).map(PathBuf::as_path), &system)?;
    if !is_last {
        let mut others: Vec<_> = staying.iter().map(|root| short(root, None, &system)).collect();
        others.extend(
            (registry.everywhere && !ends_everywhere).then(|| "every other folder".to_owned()),
        );
        plan.notes.push(format!(
            "The hook still guards {}. `vetogate uninstall --all` removes it.",
            others.join(", ")
        ));
    }
    plan.notes.push(format!("The log is in {}.", short(system.state.path(), None, &system)));
    setup::show_notes("Still here", &plan.notes)?;
    outln!("\n{} Restart any agent that is running.", paint(GOOD, "Uninstalled."))?;
    Ok(Exit::Done)
}

/// The project that holds the current folder, if it is among `known` or has moved from there.
fn this_project(
    system: &System,
    plan: &mut Plan,
    known: &mut BTreeSet<PathBuf>,
) -> Result<Option<PathBuf>> {
    let here = setup::current_folder()?;
    let by_receipt = || here.ancestors().find(|folder| known.contains(*folder)).map(PathBuf::from);
    let Some(root) = project_root(system, &here).or_else(by_receipt) else { return Ok(None) };
    // A policy that does not parse must not stand in the way of removing it.
    let found = Acceptance::prepare(system, Scope::Project(&root)).ok();
    if let Some(from) = found.as_ref().and_then(|found| found.moved_from.as_ref()) {
        plan.relocate(from, &root);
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
