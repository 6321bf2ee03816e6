use anyhow::Result;
use vetogate_authority::{Pause, person};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::terminal::{BAD, Exit, paint};

/// The stop button: deny every agent on this machine all but reads
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit> {
    let system = System::from_env()?;
    match Pause::begin(&system, &person()) {
        Err(error) if Pause::is_on(&system) => {
            outln!("{}", escape(&format!("The pause holds, but is not logged: {error}")))?;
        }
        begun => drop(begun?),
    }
    outln!(
        "{} Agents can only read. Commands that have already started go on. `vetogate resume` ends the pause.",
        paint(BAD, "Paused.")
    )?;
    Ok(Exit::Done)
}
