use anyhow::Result;
use jiff::SignedDuration;

use crate::filing::{self, FilingFlags};
use crate::records;
use crate::terminal::Exit;

/// Ask a person to open a red zone for a short time, without a plan
#[derive(clap::Args)]
pub struct Args {
    /// Why this cannot wait for a plan; it is kept among the decisions
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// The files, folders or patterns to open [default: every red zone]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// How long it lasts once it is signed, at most 24h
    #[arg(long = "for", value_name = "TIME", default_value = "1h")]
    time: SignedDuration,
    #[command(flatten)]
    filing: FilingFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let shown =
        filing.override_request(&args.filing.actor, &args.reason, &args.paths, args.time)?;
    records::file_and_report(&filing, &shown, &args.filing)
}
