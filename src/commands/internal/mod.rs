mod helper;
mod production;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use vetogate_sys::System;

use crate::terminal::Exit;

/// What Vetogate's own processes start. These can change in any version
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Serve a sandbox's socket
    Broker {
        #[arg(long)]
        agent: Option<String>,
        #[arg(last = true)]
        pins: Vec<OsString>,
    },
    /// Become a command inside its sandbox, so that Ctrl-C reaches it
    Enter {
        #[arg(last = true)]
        command: Vec<OsString>,
    },
    /// Keep the survey of a large project current
    #[cfg(target_os = "linux")]
    Watch {
        #[arg(last = true)]
        pins: Vec<OsString>,
    },
    /// Take a snapshot each minute of a session's turns
    Snapshots {
        #[arg(long)]
        session: String,
        /// Take one of this folder at once
        #[arg(long)]
        first: Option<PathBuf>,
        #[arg(last = true)]
        pins: Vec<OsString>,
    },
    Production(production::Args),
    /// File, wait or ask a server for the hook
    Helper {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        pins: Vec<OsString>,
    },
}

pub fn run(args: Args) -> Result<Exit> {
    match args.command {
        Command::Broker { agent, pins } => {
            vetogate_sandbox::serve_broker(&System::from_pins(pins)?, agent.as_deref())?;
            Ok(Exit::Refused)
        }
        Command::Enter { command } => Err(vetogate_sandbox::exec(&command).into()),
        #[cfg(target_os = "linux")]
        Command::Watch { pins } => {
            vetogate_sandbox::watch(&System::from_pins(pins)?)?;
            Ok(Exit::Done)
        }
        Command::Snapshots { session, first, pins } => {
            vetogate_gate::keep_saving(&System::from_pins(pins)?, &session, first.as_deref())?;
            Ok(Exit::Done)
        }
        Command::Helper { pins } => helper::run(&System::from_pins(pins)?),
        Command::Production(args) => production::run(args),
    }
}
