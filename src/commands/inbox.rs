use std::io::{self, IsTerminal};

use anyhow::Result;
use vetogate_authority::{Charter, MACHINE};
use vetogate_requests::{Desk, block_on};
use vetogate_sys::Places;

use crate::inbox::Inbox;
use crate::key::KeyFlag;
use crate::setup::usage;
use crate::terminal::Exit;

/// Decide requests as they come, with one key press each
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    key: KeyFlag,
}

pub fn run(args: Args) -> Result<Exit> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return usage("the inbox takes a terminal; `vetogate requests` lists what waits");
    }
    let places = Places::from_env()?;
    let signers = Charter::everyone(&places, MACHINE)?.signers;
    let key = args.key.unlock(&places, &signers)?;
    let signer = signers.into_iter().find(|signer| signer.key == *key.public_key());
    let signer = signer.map(|signer| signer.name).unwrap_or_default();
    let desk = block_on(Desk::open(&places))?;
    Inbox { places, desk, key, signer }.run().map(|()| Exit::Done)
}
