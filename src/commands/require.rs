use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use vetogate_ship::release::{ClosedLock, PublishAttempt};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::setup::current_folder;
use crate::terminal::{BAD, Exit, paint, print_json};

/// The first line of a publish script: go on only if a person has released exactly these bytes
#[derive(clap::Args)]
pub struct Args {
    /// The file or folder that the script is about to publish
    path: PathBuf,
    /// The script sends to people, which also takes SEND_ENABLED=1 and --not-a-test
    #[arg(long)]
    send: bool,
    /// These are the real recipients
    #[arg(long, requires = "send")]
    not_a_test: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let (system, folder) = (System::from_env()?, current_folder()?);
    let attempt = PublishAttempt {
        folder: &folder,
        path: &args.path,
        sends: args.send,
        is_real: args.not_a_test,
    };
    let permit = attempt.permit(&system)?;
    if args.json {
        let missing = permit.as_ref().err().map_or(&[][..], Vec::as_slice);
        // The exit code is the answer. A closed pipe must not turn a refusal into a success.
        let _ = print_json(&json!({"version": 1, "released": permit.is_ok(), "missing": missing}));
    }
    let Err(closed) = permit else { return Ok(Exit::Done) };
    let (path, mut errors) = (args.path.display().to_string(), anstream::stderr());
    let _ = writeln!(errors, "{} {} is not released.", paint(BAD, "Refused:"), escape(&path));
    for ClosedLock { lock, why } in &closed {
        let _ = writeln!(errors, "  Missing {lock}: {}", escape(why));
    }
    attempt.log_refusal(&system, &closed)?;
    Ok(Exit::Refused)
}
