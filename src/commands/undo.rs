use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::json;
use vetogate_gate::Session;
use vetogate_snapshots::{Preview, Store, Undo, migrate};
use vetogate_sys::System;
use vetogate_text::{escape, excerpt};

use crate::snapshots::{Tense, chosen_paths, exit_for, print_outcomes, time_of};
use crate::terminal::{BOLD, Exit, confirm, paint, print_json};

/// Take back what the agent's last turn changed, or all that agents changed since a snapshot
#[derive(clap::Args)]
pub struct Args {
    /// The snapshot to go back to, from `vetogate restore`
    number: Option<u64>,
    /// Take back only the changes to these files or folders
    #[arg(requires = "number")]
    paths: Vec<PathBuf>,
    /// Show the changes, and stop
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let here = std::env::current_dir().context("cannot find the current folder")?;
    migrate(&system);
    let (store, only) = (Store::at(&system, &here), chosen_paths(&here, &args.paths));
    let idle_since = |session: &str| Session::new(&system, session).idle_since();
    let undo = Undo { store: &store, since: args.number, only: &only, idle_since: &idle_since };
    let Some(preview) = undo.preview()? else {
        bail!("no agent's turn has changed anything here: `vetogate restore` lists the snapshots");
    };
    let (planned, since) = (store.outcomes(&preview.plan), preview.since.number);
    let stops = args.dry_run || preview.plan.is_empty();
    if !args.json {
        print_heading(&preview)?;
        print_outcomes(&planned, Tense::Future)?;
    }
    if stops {
        match args.json {
            true => print_json(&json!({ "since": since, "changes": planned, "snapshot": null }))?,
            false if planned.is_empty() => outln!("There is nothing to take back.")?,
            false if preview.plan.is_empty() => outln!("None of this can be taken back.")?,
            false => {}
        }
        return Ok(if args.dry_run { Exit::Done } else { exit_for(&planned) });
    }
    if !args.yes && !std::io::stdin().is_terminal() {
        bail!("nothing was changed: confirm at a terminal, or add --yes");
    }
    if !args.yes && !confirm("Take these changes back?")? {
        return Ok(Exit::Refused);
    }
    let applied = undo.apply(&preview)?;
    if args.json {
        print_json(
            &json!({ "since": since, "changes": applied.outcomes, "snapshot": applied.snapshot }),
        )?;
    } else {
        let mut surprises = applied.outcomes.clone();
        surprises.retain(|it| !it.fate.is_success() && !planned.contains(it));
        print_outcomes(&surprises, Tense::Past)?;
        if let Some(number) = applied.snapshot {
            let done = if surprises.is_empty() { "Done." } else { "Done in part." };
            outln!("\n{done} To take this back in turn: vetogate undo {number}")?;
        }
    }
    Ok(exit_for(&applied.outcomes))
}

fn print_heading(Preview { since, is_open_ended, .. }: &Preview) -> Result<()> {
    let label = escape(&excerpt(&since.label(), 100));
    let heading = format!("Back to snapshot {}, {}", since.number, time_of(since));
    outln!("{}  {label}", paint(BOLD, heading))?;
    if *is_open_ended {
        outln!(
            "The turn has not ended, or was interrupted, so check the list for changes of your own."
        )?;
    }
    Ok(())
}
