use anyhow::Result;
use vetogate_requests::{Desk, block_on, terms};
use vetogate_sys::System;
use vetogate_text::escape;

use crate::shipping::disclosure::withheld;
use crate::terminal::{BAD, Exit, GOOD, paint, print_json};
use crate::view;

/// Show all that a signature on a request would cover
#[derive(clap::Args)]
pub struct Args {
    /// The request's number
    number: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let desk = block_on(Desk::open(&System::from_env()?))?;
    let request = block_on(desk.queue().get(args.number))?;
    if args.json {
        print_json(&withheld(&request))?;
        return Ok(Exit::Done);
    }
    view::print(&withheld(&request))?;
    let trust = block_on(desk.trust(&request.shown.project))?;
    for ruling in request.decided.iter().chain(&request.revoked) {
        match trust.verify_for(&ruling.proof, &request.shown) {
            Ok(verified) => {
                let signed =
                    escape(&format!("{}: {}", verified.names(), terms(verified.decision())));
                outln!("{} {signed}", paint(GOOD, "Signed by"))?;
            }
            Err(refusal) => {
                outln!(
                    "{} {}",
                    paint(BAD, "This decision does not count:"),
                    escape(&refusal.to_string())
                )?;
                return Ok(Exit::Refused);
            }
        }
    }
    Ok(Exit::Done)
}
