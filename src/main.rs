//! The `vetogate` command line.

#[macro_use]
mod terminal;
mod cli;
mod commands;
mod database;
mod deciding;
mod demo;
mod doctor;
mod filing;
mod health;
mod inbox;
mod key;
mod notify_flags;
mod passphrase;
mod records;
mod relayed;
mod setup;
mod shipping;
mod signers;
mod view;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::parse().run().unwrap_or_else(|error| terminal::report(&error)).into()
}
