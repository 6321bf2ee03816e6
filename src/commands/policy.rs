use anyhow::{Context, Result, bail};
use vetogate_gate::{Acceptance, Scope, person, project_root};
use vetogate_records::Places;
use vetogate_records::text::escape;

use crate::terminal::{BOLD, Exit, GOOD, WARN, confirm, paint, print_json};

/// Work with the policy
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Put the policy files in force, after seeing what they loosen and tighten
    Accept(Accept),
}

#[derive(clap::Args)]
struct Accept {
    /// Accept the user's policy for everything outside projects
    #[arg(long)]
    user: bool,
    /// Accept without a question if nothing loosens, and refuse otherwise
    #[arg(long, short)]
    yes: bool,
    /// Only show the changes; exit with 3 if there is something to accept
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Print the changes as JSON
    #[arg(long, requires = "dry_run")]
    json: bool,
}

pub fn run(Args { command: Command::Accept(args) }: Args) -> Result<Exit> {
    let places = Places::from_env()?;
    let here = std::env::current_dir().context("cannot find the current folder")?;
    let root = project_root(&places, &here);
    let scope = match &root {
        _ if args.user => Scope::User,
        Some(root) => Scope::Project(root),
        None => {
            bail!("no project holds this folder: run `vetogate init` to make one, or add --user")
        }
    };
    let acceptance = Acceptance::prepare(&places, scope)?;
    let pending = if acceptance.is_settled() { Exit::Done } else { Exit::Waiting };
    if args.json {
        print_json(&acceptance.changes)?;
        return Ok(pending);
    }
    if acceptance.is_settled() {
        outln!("Nothing to accept: the files are the accepted policy.")?;
        return Ok(Exit::Done);
    }
    show_changes(&acceptance)?;
    if args.dry_run {
        return Ok(pending);
    }
    if args.yes && acceptance.loosens() {
        bail!("--yes accepts no loosening: run `vetogate policy accept` at a terminal");
    }
    if !args.yes && !confirm("Accept this policy?")? {
        outln!("Not accepted. The stricter of the files and the accepted copy applies.")?;
        return Ok(Exit::Refused);
    }
    acceptance.accept(&person())?;
    outln!("{}", paint(GOOD, "Accepted."))?;
    Ok(Exit::Done)
}

/// Prints what accepting would loosen and tighten.
pub fn show_changes(acceptance: &Acceptance) -> Result<()> {
    let subject = match &acceptance.root {
        Some(root) => format!("The policy of {}", root.display()),
        None => "The user's policy".to_owned(),
    };
    let base = if acceptance.previous.is_some() { "the accepted copy" } else { "the defaults" };
    outln!("{}, against {base}:", paint(BOLD, escape(&subject)))?;
    if let Some(from) = &acceptance.moved_from {
        outln!("  It has moved from {}.", escape(&from.to_string_lossy()))?;
    }
    let changes = &acceptance.changes;
    for (style, verb, list) in
        [(WARN, "loosens ", &changes.loosens), (GOOD, "tightens", &changes.tightens)]
    {
        list.iter().try_for_each(|change| outln!("  {} {}", paint(style, verb), escape(change)))?;
    }
    if changes.loosens.is_empty() && changes.tightens.is_empty() {
        outln!("  Nothing loosens or tightens.")?;
    }
    Ok(())
}
