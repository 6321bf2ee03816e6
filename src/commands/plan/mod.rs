mod new;
mod revoke;
mod submit;

use anyhow::Result;

use crate::terminal::Exit;

/// Write a plan for a red zone, and have a person sign it
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    New(new::Args),
    Submit(submit::Args),
    Revoke(revoke::Args),
}

pub fn run(args: Args) -> Result<Exit> {
    match args.command {
        Command::New(args) => new::run(args),
        Command::Submit(args) => submit::run(args),
        Command::Revoke(args) => revoke::run(args),
    }
}
