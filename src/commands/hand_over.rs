use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::mpsc;

use anyhow::Result;
use vetogate_gate::hook::{HelperReply, HelperRequest};
use vetogate_sys::System;

use crate::filing::attend;
use crate::relayed::Relay;
use crate::terminal::Exit;

/// File a request for the hook, and wait for its decision
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// The hook's own options
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    pins: Vec<OsString>,
}

pub fn run(args: Args) -> Result<Exit> {
    let last = serve_errand(args).unwrap_or_else(|error| HelperReply::Failed(format!("{error:#}")));
    send(&last);
    Ok(if matches!(last, HelperReply::Failed(_)) { Exit::Refused } else { Exit::Done })
}

fn serve_errand(args: Args) -> Result<HelperReply> {
    let system = System::from_pins(args.pins)?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let HelperRequest { shown, wait, only_catch_up } = serde_json::from_str(&line)?;
    if only_catch_up {
        Relay::of(&system, &shown.project)?.map(|relay| relay.catch_up(&shown)).transpose()?;
        return Ok(HelperReply::Decided);
    }
    let (is_filed, filed) = mpsc::channel();
    if !wait.is_zero() {
        // Once the hook is gone, the inbox should not go on saying that an agent waits.
        std::thread::spawn(move || {
            let _ = (filed.recv(), io::copy(&mut io::stdin(), &mut io::sink()));
            std::process::exit(Exit::Refused as i32)
        });
    }
    let decided = attend(&system, &shown, wait, |number| {
        send(&HelperReply::Filed(number));
        let _ = is_filed.send(());
    })?;
    Ok(if decided.is_some() { HelperReply::Decided } else { HelperReply::Unanswered })
}

/// A hook that is gone needs no receipt.
fn send(receipt: &HelperReply) {
    let _ = writeln!(io::stdout(), "{}", serde_json::json!(receipt));
}
