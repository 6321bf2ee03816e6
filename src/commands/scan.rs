use std::path::PathBuf;

use anyhow::Result;
use vetogate_setup::scan::{ScanReport, scan};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::setup::current_folder;
use crate::terminal::{BAD, BOLD, DIM, Exit, GOOD, paint, print_json};

/// Hold the project's own scripts to the safe file operations and the authority zones
#[derive(clap::Args)]
#[command(after_help = "An exception is a comment on the line: `vetogate: allow RULE: reason`.")]
pub struct Args {
    /// Files or folders [default: the whole project, without what git ignores]
    paths: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let here = current_folder()?;
    let report = scan(&System::from_env()?, &here, &args.paths)?;
    if args.json { print_json(&report) } else { show(&report) }?;
    Ok(if report.findings.is_empty() { Exit::Done } else { Exit::Refused })
}

fn show(ScanReport { scripts, findings, exceptions }: &ScanReport) -> Result<()> {
    for found in findings {
        let (place, breach) = (escape(&format!("{}:{}", found.file, found.item.line)), &found.item);
        let what = escape(&breach.what);
        outln!("{} {} This {what}.", paint(BOLD, place), paint(BAD, format!("[{}]", breach.rule)))?;
        outln!("  {}", breach.remedy)?;
    }
    if !exceptions.is_empty() {
        outln!("{}", paint(BOLD, "Exceptions"))?;
    }
    for found in exceptions {
        let it = &found.item;
        let idle = if it.needed { String::new() } else { paint(DIM, " (no longer needed)") };
        let line = format!("{}:{} [{}] {}", found.file, it.line, it.rule, it.reason);
        outln!("  {}{idle}", escape(&line))?;
    }
    let style = if findings.is_empty() { GOOD } else { BAD };
    let counts = format!(
        "Scripts: {scripts}. Findings: {}. Exceptions: {}.",
        findings.len(),
        exceptions.len()
    );
    Ok(outln!("{}", paint(style, counts))?)
}
