use anyhow::{Context, Result};
use vetogate_authority::{MACHINE, Pause, ProjectPolicy, person};
use vetogate_requests::{Desk, Reply, block_on};
use vetogate_sys::System;

use crate::deciding::Deciding;
use crate::key::KeyFlag;
use crate::terminal::{Exit, confirm};

/// End a pause, with a signature
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    key: KeyFlag,
    /// Do not ask for a confirmation, which stands in while no signer is enrolled
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    if !Pause::is_on(&system) {
        outln!("Agents are not paused.")?;
        return Ok(Exit::Done);
    }
    let pause = Pause::begin(&system, &person())?;
    if !ProjectPolicy::everyone(&system, MACHINE)?.signers.is_empty() {
        let desk = block_on(Desk::open(&system))?;
        let number = block_on(desk.request_resume())?.context("the pause has just been ended")?;
        return Deciding { numbers: vec![number], key: args.key }
            .decide(None, |_| Ok(Reply::APPROVE));
    }
    if !args.yes && !confirm("No signer is enrolled. Let agents work again?")? {
        return Ok(Exit::Refused);
    }
    Pause::end(&system, pause.id, &person())?;
    outln!("Agents can work again.")?;
    Ok(Exit::Done)
}
