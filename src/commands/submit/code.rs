use anyhow::{Result, bail};

use super::Args;
use crate::terminal::Exit;

#[derive(clap::Args)]
pub struct Flags {}

pub fn run(_args: Args) -> Result<Exit> {
    bail!("this gate is not built")
}
