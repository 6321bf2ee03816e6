//! The `vetogate` command line.

#[macro_use]
mod terminal;
mod commands;
mod database;
mod deciding;
mod demo;
mod filing;
mod inbox;
mod key;
mod passphrase;
mod phone;
mod relayed;
mod scan;
mod setup;
mod signers;
mod view;

use std::process::ExitCode;

use clap::Parser;

/// The checkpoint between an AI agent and whatever cannot be undone.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
#[command(
    after_help = "Exit codes: 0 done or no objection, 1 refused or failed, 2 wrong usage, 3 waiting for a human."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Every command takes it, so that a script need not know which of them ask a question.
    #[arg(long, short, global = true, hide = true)]
    yes: bool,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| terminal::report(&error)).into()
}
