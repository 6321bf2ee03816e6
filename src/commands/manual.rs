use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::terminal::Exit;

/// Write a manual page for each command
#[derive(clap::Args)]
pub struct Args {
    /// Where the pages go, such as ~/.local/share/man/man1
    folder: PathBuf,
}

pub fn run(Args { folder }: Args, definition: fn() -> clap::Command) -> Result<Exit> {
    fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(definition(), &folder))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(Exit::Done)
}
