//! The `vetogate` command line.

#[macro_use]
mod terminal;
mod cli;
mod commands;
mod database;
mod deciding;
mod demo;
mod filing;
mod inbox;
mod key;
mod notify_flags;
mod passphrase;
mod records;
mod reports;
mod setup;
mod shipping;
mod signers;
mod snapshots;
mod view;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::parse().run(cli::definition).unwrap_or_else(|error| terminal::report(&error)).into()
}
