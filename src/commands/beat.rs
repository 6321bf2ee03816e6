use anyhow::Result;
use vetogate_setup::health::jobs;
use vetogate_sys::System;

use crate::setup::current_folder;
use crate::terminal::Exit;

/// Say that a scheduled job has run, so that `health` knows that it is alive
#[derive(clap::Args)]
#[command(after_help = "Put it last in the job: `backup.sh && vetogate beat backup`.")]
pub struct Args {
    /// The job's name under `[health.jobs]`
    name: String,
}

pub fn run(args: Args) -> Result<Exit> {
    jobs::beat(&System::from_env()?, &current_folder()?, &args.name).map(|()| Exit::Done)
}
