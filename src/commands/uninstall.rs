use std::path::PathBuf;

use anyhow::Result;
use vetogate_setup::short;
use vetogate_setup::uninstall::{Extent, Guarded, Uninstall};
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
    let here = (!args.all && !args.user).then(setup::current_folder).transpose()?;
    let wider = if args.all { Extent::All } else { Extent::OutsideProjects };
    let mut uninstall =
        Uninstall::prepare(&system, &here.as_deref().map_or(wider, Extent::ProjectAt))?;
    if uninstall.changes_nothing() {
        let hint = " To stop guarding every folder, add --user.";
        let hint = if uninstall.staying.outside_projects { hint } else { "" };
        outln!("Nothing to take out here.{hint}")?;
        return Ok(Exit::Done);
    }
    let named = |guarded: &Guarded, outside: &str| {
        let projects = guarded.projects.iter().map(|root| short(root, None, &system));
        Vec::from_iter(projects.chain(guarded.outside_projects.then(|| outside.into()))).join(", ")
    };
    let leaving = named(&uninstall.leaving, "the folders outside projects");
    if !args.yes && !confirm(&format!("Stop guarding {leaving}?"))? {
        outln!("Nothing was changed.")?;
        return Ok(Exit::Refused);
    }
    uninstall.commit(&system)?;

    let Uninstall { mut transaction, leaving, staying } = uninstall;
    let project = leaving.projects.first().filter(|_| !args.all);
    setup::show_files(&transaction, project.map(PathBuf::as_path), &system)?;
    if !staying.is_empty() {
        let others = named(&staying, "every other folder");
        transaction.notes.push(format!(
            "The hook still guards {others}. `vetogate uninstall --all` removes it."
        ));
    }
    transaction.notes.push(format!("The log is in {}.", short(system.state.path(), None, &system)));
    setup::show_notes("Still here", &transaction.notes)?;
    outln!("\n{} Restart any agent that is running.", paint(GOOD, "Uninstalled."))?;
    Ok(Exit::Done)
}
