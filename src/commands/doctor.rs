use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use vetogate_setup::report::HealthCheck;
use vetogate_setup::{CheckedFolder, doctor};

use crate::reports;
use crate::terminal::{Exit, print_json};

/// Prove that the set-up works, with a remedy for whatever does not
#[derive(clap::Args)]
#[command(after_help = "It exits with 1 when a protection that was set up does not hold.")]
pub struct Args {
    /// Look at this folder [default: the current one]
    #[arg(long, short = 'C', value_name = "FOLDER")]
    cwd: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let checks = doctor::examine(&CheckedFolder::at(args.cwd)?);
    let passed = !checks.iter().any(HealthCheck::fails);
    let shown = match args.json {
        true => print_json(&json!({ "version": 1, "passed": passed, "checks": checks })),
        false => reports::checks(&checks).and_then(|()| reports::conclude(&checks)),
    };
    // A closed pipe must not turn a failure into a success.
    if passed { shown.map(|()| Exit::Done) } else { Ok(Exit::Refused) }
}
