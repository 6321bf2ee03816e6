use anyhow::Result;

use crate::terminal::Exit;

/// Take a short tour in a scratch repository, with no account, agent or network
#[derive(clap::Args)]
pub struct Args {}

pub fn run(Args {}: Args) -> Result<Exit> {
    crate::demo::tour().map(|()| Exit::Done)
}
