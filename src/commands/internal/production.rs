use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use vetogate_ship::release::{Production, Shipping};

use crate::filing;
use crate::terminal::Exit;

/// The steps of `produce` that need the state. They start nothing, so a sandbox may forward them
#[derive(clap::Args)]
pub struct Args {
    step: Step,
    path: PathBuf,
    /// The fingerprint of the copy that the command gets
    #[arg(long)]
    fingerprint: String,
    #[arg(last = true)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Step {
    Begins,
    Ran,
    Failed,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let shipping = Shipping(&filing);
    let production =
        Production { shipping, item: shipping.item_at(&args.path)?, command: &args.command };
    match args.step {
        Step::Begins => production.begin(&args.fingerprint),
        Step::Ran => production.end(true),
        Step::Failed => production.end(false),
    }?;
    Ok(Exit::Done)
}
