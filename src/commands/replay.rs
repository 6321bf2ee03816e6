use anyhow::{Result, bail};

use crate::terminal::Exit;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<Exit> {
    bail!("this command is not built")
}
