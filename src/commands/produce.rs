use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use vetogate_ship::release::{Frozen, without_publishing};
use vetogate_sys::child::in_foreground;

use crate::filing;
use crate::terminal::Exit;

const TEXT_VARIABLE: &str = "VETOGATE_TEXT";

/// Run slow or paid production, but only on text that a person has approved
#[derive(clap::Args)]
pub struct Args {
    /// The file or folder whose text was approved. The command finds a copy in $VETOGATE_TEXT
    path: PathBuf,
    /// The command, after `--`
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<Exit> {
    let policy = filing::here()?.project.policy;
    let (program, arguments) = args.command.split_first().context("name a command after `--`")?;
    let path = vetogate_sys::files::resolved(&std::path::absolute(&args.path)?);
    let frozen = Frozen::take(&path, &std::env::temp_dir())?;
    // A process of its own, which runs outside any sandbox while the command stays inside.
    let tell = |step: &str| -> Result<bool> {
        let mut production = Command::new(std::env::current_exe()?);
        production.args(["internal", "production", step]);
        production.args(["--fingerprint", &frozen.manifest.fingerprint()]);
        Ok(in_foreground(production.arg(&path).arg("--").args(&args.command))?.success())
    };
    if !tell("begins")? {
        return Ok(Exit::Refused);
    }
    let mut command = Command::new(program);
    command.args(arguments).env(TEXT_VARIABLE, frozen.path());
    let status = in_foreground(without_publishing(&mut command, &policy));
    let status = status.with_context(|| format!("{} could not be started", program.display()))?;
    let is_recorded = tell(if status.success() { "ran" } else { "failed" })?;
    ensure!(status.success(), "{} failed ({status})", program.display());
    Ok(if is_recorded { Exit::Done } else { Exit::Refused })
}
