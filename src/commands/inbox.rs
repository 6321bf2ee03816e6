use std::io::{self, IsTerminal};

use anyhow::Result;
use vetogate_authority::{MACHINE, ProjectPolicy};
use vetogate_requests::Requests;
use vetogate_sys::System;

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
    let system = System::from_env()?;
    let signers = ProjectPolicy::everyone(&system, MACHINE)?.signers;
    let key = args.key.unlock(&system, &signers)?;
    let signer = signers.into_iter().find(|signer| signer.key == *key.public_key());
    let signer = signer.map(|signer| signer.name).unwrap_or_default();
    let requests = Requests::new(&system);
    Inbox { system, requests, key, signer }.run().map(|()| Exit::Done)
}
