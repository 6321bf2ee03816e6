use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::tz::TimeZone;
use serde_json::json;
use vetogate_authority::{project_at, project_root};
use vetogate_gate::{Backup, Fate, Restored};
use vetogate_sys::{System, files};
use vetogate_text::{escape, excerpt};

use crate::terminal::{BAD, BOLD, DIM, Exit, GOOD, WARN, paint, print_json};

/// List the copies of what approved calls destroyed, or bring one back
#[derive(clap::Args)]
pub struct Args {
    /// The copy to bring back. Without it, the copies are listed
    number: Option<u64>,
    /// Bring back only these files or folders
    paths: Vec<PathBuf>,
    /// Write the files below this folder, and leave the project as it is
    #[arg(long, value_name = "FOLDER", requires = "number")]
    to: Option<PathBuf>,
    /// List the copies of every project
    #[arg(long, conflicts_with = "number")]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let here = std::env::current_dir().context("cannot find the current folder")?;
    let mut copies = Backup::all(&system)?;
    let root = project_root(&system, &here);
    if let Some(root) = &root {
        copies.iter_mut().for_each(|copy| copy.follow_to(root));
    }
    let Some(number) = args.number else {
        copies.retain(|copy| args.all || root.is_none() || copy.project == root);
        return list(&copies, args.json);
    };
    Backup::ensure_readable(&system, number)?;
    let copy = copies.iter().find(|copy| copy.number == number);
    let copy =
        copy.with_context(|| format!("there is no copy {number}: `vetogate restore` lists them"))?;
    let only: Vec<_> = args.paths.iter().map(|path| files::resolved(&here.join(path))).collect();
    for path in &only {
        let is_held = copy.paths().any(|file| file.starts_with(path));
        ensure!(is_held, "copy {number} holds no {}", path.display());
    }
    let outcome = match &args.to {
        Some(folder) => copy.bring_to(&here.join(folder), &only),
        None => {
            let project = project_at(&system, copy.project.as_deref().unwrap_or(&here))?;
            let policy = project.map(|it| it.policy).unwrap_or_default();
            copy.bring_back(&system, policy.retention(), &only)?
        }
    };
    if args.json { print_json(&outcome) } else { report(&outcome, number) }?;
    let is_whole = outcome.iter().all(|it| matches!(it.fate, Fate::Restored | Fate::Unchanged));
    Ok(if is_whole { Exit::Done } else { Exit::Refused })
}

fn list(copies: &[Backup], as_json: bool) -> Result<Exit> {
    const MOST_NAMED: usize = 4;
    let files = |copy: &Backup| -> Vec<String> {
        copy.paths().map(|path| copy.name_of(path).to_string_lossy().into_owned()).collect()
    };
    if as_json {
        let entry = |copy: &Backup| {
            let Backup { number, made, expires, project, call, bytes, .. } = copy;
            json!({
                "number": number, "made": made, "expires": expires, "project": project,
                "call": call, "bytes": bytes, "files": files(copy), "git": copy.history(),
            })
        };
        print_json(&copies.iter().map(entry).collect::<Vec<_>>())?;
        return Ok(Exit::Done);
    }
    for copy in copies {
        let made = copy.made.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M");
        let call = escape(&excerpt(&copy.call, 100));
        outln!("{}  {}  {call}", paint(BOLD, format!("{:>3}", copy.number)), paint(DIM, made))?;
        let mut names = [files(copy), copy.history()].concat();
        let more = names.split_off(MOST_NAMED.min(names.len())).len();
        names.extend((more > 0).then(|| format!("and {more} more")));
        outln!("     {}", escape(&names.join(", ")))?;
    }
    match copies.last() {
        Some(last) => outln!("\nBring one back by its number: vetogate restore {}", last.number)?,
        None => {
            outln!("There are no copies. One is kept when an approved call destroys local work.")?
        }
    }
    Ok(Exit::Done)
}

fn report(outcome: &[Restored], number: u64) -> Result<()> {
    for Restored { name, fate } in outcome {
        let (style, word, rest) = match fate {
            Fate::Restored => (GOOD, "restored", String::new()),
            Fate::Unchanged => (DIM, "unchanged", String::new()),
            Fate::Newer => (WARN, "left", ", which has changed since".to_owned()),
            Fate::Moved { commit } => {
                (WARN, "left", format!(", which has moved; it was at {commit}"))
            }
            Fate::Failed { why } => (BAD, "failed", format!(": {why}")),
        };
        outln!("{} {}", paint(style, format!("{word:<9}")), escape(&format!("{name}{rest}")))?;
    }
    if outcome.iter().any(|it| it.fate == Fate::Newer) {
        outln!("\nTo get the older files beside the newer: vetogate restore {number} --to FOLDER")?;
    }
    Ok(())
}
