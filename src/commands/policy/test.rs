use anyhow::Result;
use vetogate_authority::project_root;
use vetogate_replay::policy_tests;
use vetogate_sys::System;
use vetogate_text::escape;

use crate::setup::current_folder;
use crate::terminal::{BAD, Exit, GOOD, paint, print_json};

/// Run the examples of every rule, and the pinned incidents
#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let report = policy_tests::run(&system, project_root(&system, &current_folder()?).as_deref())?;
    if args.json {
        print_json(&report)?;
    } else {
        for failure in &report.failures {
            outln!("{} {}", paint(BAD, "FAIL"), escape(failure))?;
        }
        let (style, outcome) = if report.passed() { (GOOD, "Passed:") } else { (BAD, "Failed:") };
        outln!("{} {}.", paint(style, outcome), report.summary())?;
    }
    Ok(if report.passed() { Exit::Done } else { Exit::Refused })
}
