use anyhow::{Result, ensure};
use vetogate_authority::{MACHINE, ProjectPolicy, person};
use vetogate_gate::Presence;
use vetogate_sys::System;

use crate::terminal::{Exit, print_json};

/// Have calls wait for a signature, and not at the agent's own prompt
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, default_value_t = Switch::On)]
    switch: Switch,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
    /// Change nothing
    Status,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let presence = Presence::new(&system);
    ensure!(
        args.switch != Switch::On || !ProjectPolicy::everyone(&system, MACHINE)?.signers.is_empty(),
        "nobody could sign while you are away: enrol a key with `vetogate signer add` first"
    );
    if args.switch != Switch::Status {
        presence.set_away(args.switch == Switch::On, &person())?;
    }
    match (args.json, presence.is_away()) {
        (true, away) => print_json(&serde_json::json!({ "away": away }))?,
        (_, true) => outln!(
            "Away is on: calls that need a yes wait for a signature. `vetogate away off` ends it."
        )?,
        (_, false) => outln!("Away is off.")?,
    }
    Ok(Exit::Done)
}
