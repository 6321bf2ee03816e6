use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::mpsc;

use anyhow::Result;
use vetogate_gate::hook::{Errand, Receipt};
use vetogate_sys::Places;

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
    let last = serve_errand(args).unwrap_or_else(|error| Receipt::Failed(format!("{error:#}")));
    send(&last);
    Ok(if matches!(last, Receipt::Failed(_)) { Exit::Refused } else { Exit::Done })
}

fn serve_errand(args: Args) -> Result<Receipt> {
    let places = Places::from_pins(args.pins)?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Errand { shown, wait, only_catch_up } = serde_json::from_str(&line)?;
    if only_catch_up {
        Relay::of(&places, &shown.project)?.map(|relay| relay.catch_up(&shown)).transpose()?;
        return Ok(Receipt::Decided);
    }
    let (is_filed, filed) = mpsc::channel();
    if !wait.is_zero() {
        // Once the hook is gone, the inbox should not go on saying that an agent waits.
        std::thread::spawn(move || {
            let _ = (filed.recv(), io::copy(&mut io::stdin(), &mut io::sink()));
            std::process::exit(Exit::Refused as i32)
        });
    }
    let decided = attend(&places, &shown, wait, |number| {
        send(&Receipt::Filed(number));
        let _ = is_filed.send(());
    })?;
    Ok(if decided.is_some() { Receipt::Decided } else { Receipt::Unanswered })
}

/// A hook that is gone needs no receipt.
fn send(receipt: &Receipt) {
    let _ = writeln!(io::stdout(), "{}", serde_json::json!(receipt));
}
