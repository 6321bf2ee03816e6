use anyhow::{Context, Result};
use vetogate_authority::{MACHINE, Pause, ProjectPolicy, RemoteState, person};
use vetogate_requests::{Reply, Requests};
use vetogate_sys::System;
use vetogate_text::escape;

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
        let is_paused = |it: &ProjectPolicy| RemoteState::is_paused(&system, &it.name);
        match ProjectPolicy::all(&system)?.into_iter().find(is_paused) {
            Some(project) => outln!(
                "This machine is not paused, but the inbox server of {} was when last asked. Run `vetogate resume` there.",
                escape(&project.title())
            )?,
            None => outln!("Agents are not paused.")?,
        }
        return Ok(Exit::Done);
    }
    let pause = Pause::begin(&system, &person())?;
    if !ProjectPolicy::everyone(&system, MACHINE)?.signers.is_empty() {
        let requests = Requests::new(&system);
        let number = requests.request_resume()?.context("the pause has just been ended")?;
        return Deciding { numbers: vec![number], key: args.key }
            .decide(None, |_| Ok(Reply::APPROVE));
    }
    if !args.yes && !confirm("No signer is enrolled. Let agents work again?")? {
        return Ok(Exit::Refused);
    }
    pause.end_unsigned(&system, &person())?;
    outln!("Agents can work again.")?;
    Ok(Exit::Done)
}
