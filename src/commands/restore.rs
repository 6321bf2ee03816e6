use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::json;
use vetogate_snapshots::{
    Choice, Contents, Fate, Reason, Restore, Snapshot, SnapshotError, Store, migrate,
};
use vetogate_sys::{System, files};
use vetogate_text::{escape, excerpt, some_of};

use crate::snapshots::{Tense, chosen_paths, exit_for, print_outcomes, time_of};
use crate::terminal::{BOLD, DIM, Exit, paint, print_json};

const MOST_LISTED: usize = 30;
const MOST_NAMED: usize = 4;

/// List the snapshots of unsaved work, or bring back what one holds
#[derive(clap::Args)]
pub struct Args {
    /// The snapshot to bring back. Without it, the snapshots are listed
    number: Option<u64>,
    /// Bring back only these files or folders
    paths: Vec<PathBuf>,
    /// Bring back only the unsaved work that the turn after the snapshot removed or emptied
    #[arg(long, requires = "number", conflicts_with = "paths")]
    lost: bool,
    /// Write the files below this folder, and leave the project as it is
    #[arg(long, value_name = "FOLDER", requires = "number")]
    to: Option<PathBuf>,
    /// List every snapshot of every project
    #[arg(long, conflicts_with = "number")]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let here = std::env::current_dir().context("cannot find the current folder")?;
    let unreadable = migrate(&system);
    let own = Store::at(&system, &here);
    let is_everywhere = args.all || args.number.is_some() || own.project.is_none();
    let mut stores = if is_everywhere { Store::all(&system)? } else { Vec::new() };
    stores.retain(|it| !it.is(&own));
    stores.insert(0, own);
    let Some(number) = args.number else { return list(&stores, &args) };
    if let Some((_, error)) = unreadable.into_iter().find(|(it, _)| *it == number) {
        return Err(error.into());
    }
    let mut holders = stores
        .iter()
        .filter_map(|it| Some(it.snapshot(number).transpose()?.map(|found| (it, found))));
    let (store, snapshot) = holders.next().ok_or(SnapshotError::NoSuchSnapshot(number))??;

    let paths = chosen_paths(&here, &args.paths);
    let choice = match (args.lost, paths.is_empty()) {
        (true, _) => Choice::Lost,
        (false, true) => Choice::All,
        (false, false) => Choice::Paths(&paths),
    };
    let restore = Restore::new(store, &snapshot, choice)?;
    if let Some(path) = restore.missing()? {
        bail!("snapshot {number} holds no {}", path.display());
    }
    let applied = match &args.to {
        Some(folder) => restore.to_folder(&files::resolved(&here.join(folder)))?,
        None => restore.in_place()?,
    };
    if args.json {
        print_json(&applied.outcomes)?;
    } else if applied.outcomes.is_empty() {
        outln!("Nothing that snapshot {number} holds is missing.")?;
    } else {
        print_outcomes(&applied.outcomes, Tense::Past)?;
        if args.to.is_none() && applied.outcomes.iter().any(|it| it.fate == Fate::Newer) {
            outln!(
                "\nTo get the older files beside the newer: vetogate restore {number} --to FOLDER"
            )?;
        }
    }
    Ok(exit_for(&applied.outcomes))
}

fn list(stores: &[Store<'_>], args: &Args) -> Result<Exit> {
    let mut all: Vec<(Snapshot, Option<Contents>)> = Vec::new();
    for store in stores {
        let snapshots = store.snapshots()?;
        let contents = store.contents(&snapshots);
        all.extend(snapshots.into_iter().zip(contents));
    }
    all.sort_by_key(|(snapshot, _)| snapshot.number);
    if args.json {
        let entry = |(snapshot, contents): &(Snapshot, Option<Contents>)| {
            let Snapshot { number, made, expires, worktree, occasion, .. } = snapshot;
            let Contents { files, git, bytes } = contents.clone().unwrap_or_default();
            json!({
                "number": number, "made": made, "expires": expires, "project": worktree,
                "reason": occasion.reason, "session": occasion.session, "call": snapshot.label(),
                "bytes": bytes, "files": files, "git": git, "damaged": contents.is_none(),
            })
        };
        print_json(&all.iter().map(entry).collect::<Vec<_>>())?;
        return Ok(Exit::Done);
    }
    let Some(last) = all.last().map(|(snapshot, _)| snapshot.number) else {
        outln!("There are no snapshots. One is taken at each prompt that an agent gets here.")?;
        return Ok(Exit::Done);
    };
    let total = all.len();
    if !args.all {
        let is_empty = |it: &Contents| it.files.is_empty() && it.git.is_empty();
        all.retain(|(it, contents)| {
            it.number == last
                || it.reason().begins_turn()
                || !contents.as_ref().is_some_and(is_empty)
        });
        all.drain(..all.len().saturating_sub(MOST_LISTED));
    }
    for (snapshot, contents) in &all {
        let number = paint(BOLD, format!("{:>3}", snapshot.number));
        let is_elsewhere =
            |it: &&PathBuf| stores.first().is_none_or(|own| own.worktree.as_ref() != Some(*it));
        let place = snapshot
            .worktree
            .as_ref()
            .filter(is_elsewhere)
            .map(|it| format!("  (in {})", it.display()));
        let label = escape(&(heading(snapshot) + &place.unwrap_or_default()));
        outln!("{number}  {}  {label}", paint(DIM, time_of(snapshot)))?;
        let names = contents.as_ref().map_or("(damaged)".to_owned(), |it| {
            let names = some_of(it.files.iter().chain(&it.git), MOST_NAMED);
            if names.is_empty() { names } else { format!("changed later: {names}") }
        });
        if !names.is_empty() {
            outln!("     {}", escape(&names))?;
        }
    }
    outln!(
        "\nBelow each is what it holds that was later changed or removed, by any call or by you."
    )?;
    if all.len() < total {
        outln!(
            "--all also lists {} that are older, or that hold nothing of their own.",
            total - all.len()
        )?;
    }
    outln!(
        "Bring files back with `vetogate restore NUMBER`, or go back with `vetogate undo NUMBER`."
    )?;
    Ok(Exit::Done)
}

/// A call only tells when a snapshot was taken. It need not have changed anything, or even run.
fn heading(snapshot: &Snapshot) -> String {
    let label = excerpt(&snapshot.label(), 100);
    match snapshot.reason() {
        Reason::AskedCall if snapshot.end.is_none() => {
            format!("Before a call that was not seen to run, {label}")
        }
        Reason::Call | Reason::AskedCall | Reason::Revert => format!("Before {label}"),
        _ => label,
    }
}
