use std::io::{self, Write};

use anyhow::Result;

use crate::terminal::Exit;

/// Print the completion script for a shell
#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read it
    shell: clap_complete::Shell,
}

pub fn run(args: Args, definition: fn() -> clap::Command) -> Result<Exit> {
    // The generator panics when its output is closed.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut definition(), "vetogate", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}
