use anyhow::Result;
use serde_json::json;
use vetogate_authority::project_root;
use vetogate_setup::host_rules::lint;
use vetogate_setup::short;
use vetogate_sys::System;
use vetogate_text::{counted, escape};

use crate::setup::current_folder;
use crate::terminal::{BOLD, DIM, Exit, GOOD, WARN, paint, print_json};

/// Find rules that do not do what they seem to, in the policy and in each agent's settings
#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let (system, here) = (System::from_env()?, current_folder()?);
    let root = project_root(&system, &here);
    let findings = lint::run(&system, root.as_deref(), &here)?;
    let exit = if findings.is_empty() { Exit::Done } else { Exit::Refused };
    if args.json {
        print_json(&json!({ "version": 1, "findings": findings }))?;
        return Ok(exit);
    }
    for finding in &findings {
        let file = short(&finding.file, Some(root.as_deref().unwrap_or(&here)), &system);
        let (place, kind) = (format!("{file}:{}", finding.line), json!(finding.kind));
        outln!("{} {}", paint(BOLD, place), paint(WARN, kind.as_str().unwrap_or_default()))?;
        outln!("  {}\n  {}\n", escape(&finding.problem), paint(DIM, escape(&finding.remedy)))?;
    }
    match findings.len() {
        0 => outln!(
            "{} Nothing to report in the policy or the agents' settings.",
            paint(GOOD, "Clean.")
        )?,
        found => outln!("{}.", counted(found, "finding"))?,
    }
    Ok(exit)
}
