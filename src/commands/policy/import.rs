use anyhow::{Context, Result};
use vetogate_authority::project_root;
use vetogate_setup::host_rules::import::{ImportReport, ImportedRule, import, policy_file};
use vetogate_setup::short;
use vetogate_sys::System;
use vetogate_text::{counted, escape, escape_lines};

use crate::setup::{current_folder, show_notes};
use crate::terminal::{DIM, Exit, GOOD, paint, print_json};

/// Add Claude Code's deny and ask rules to the policy
#[derive(clap::Args)]
pub struct Args {
    /// From the user's settings into the user's policy, in place of the project's
    #[arg(long)]
    user: bool,
    /// Show the new rules, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let root = match args.user {
        true => None,
        false => Some(project_root(&system, &current_folder()?).context(
            "no project holds this folder: run `vetogate init` to make one, or add --user",
        )?),
    };
    let root = root.as_deref();
    let report = import(&system, root, args.dry_run)?;
    if args.json {
        return print_json(&report).map(|()| Exit::Done);
    }
    match args.dry_run {
        true => outln!("{}", escape_lines(report.tables.trim()))?,
        false => show(&report, &short(&policy_file(&system, root), root, &system), args.user)?,
    }
    show_rest(&report).map(|()| Exit::Done)
}

fn show(report: &ImportReport, file: &str, is_users: bool) -> Result<()> {
    for ImportedRule { rule, id } in &report.imported {
        outln!("{} {}  {}", paint(GOOD, "Imported"), escape(rule), paint(DIM, id))?;
    }
    match report.imported.len() {
        0 => outln!("Nothing to import into {file}.")?,
        rules => {
            let flag = if is_users { " --user" } else { "" };
            outln!(
                "Added {} to {file}. Run `vetogate policy accept{flag}` to keep them.",
                counted(rules, "rule")
            )?;
        }
    }
    Ok(())
}

fn show_rest(report: &ImportReport) -> Result<()> {
    let mut left: Vec<_> =
        report.left_out.iter().map(|it| format!("{}: {}", it.rule, it.reason)).collect();
    if report.allows > 0 {
        left.push(format!("{}: Vetogate only objects", counted(report.allows, "allow rule")));
    }
    show_notes("Not imported", &left)?;
    show_notes("Wider than before", &report.notes)
}
