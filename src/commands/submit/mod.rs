mod code;
mod content;

use std::path::PathBuf;

use anyhow::Result;
use vetogate_sign::Kind;

use crate::filing::FilingFlags;
use crate::terminal::Exit;

/// Put work before a person at a gate, or read what they decided
#[derive(clap::Args)]
pub struct Args {
    /// The file or folder; at the code gate, a commit or a range
    pub path: Option<PathBuf>,
    /// Which gate it goes through
    #[arg(long)]
    pub gate: Gate,
    #[command(flatten)]
    pub filing: FilingFlags,
    #[command(flatten)]
    pub code: code::Flags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Gate {
    /// The words, before anything is produced from them
    Text,
    /// Every byte, as it will be published
    Final,
    /// A finished change to code
    Code,
}

pub fn run(args: Args) -> Result<Exit> {
    match args.gate {
        Gate::Code => code::run(args),
        Gate::Text => content::run(args, Kind::Draft),
        Gate::Final => content::run(args, Kind::Release),
    }
}
