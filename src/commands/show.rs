use anyhow::Result;
use vetogate_authority::DecisionStatus;
use vetogate_requests::{Requests, terms, withheld};
use vetogate_ship::release::statuses;
use vetogate_sys::System;
use vetogate_text::escape;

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
    let requests = Requests::new(&System::from_env()?);
    let request = requests.queue()?.get(args.number)?;
    let status =
        statuses(&requests, std::slice::from_ref(&request)).pop().unwrap_or(DecisionStatus::Void);
    if args.json {
        print_json(&view::RequestWithStatus { request: withheld(&request), status })?;
        return Ok(Exit::Done);
    }
    view::print(&withheld(&request))?;
    if status.adds_to(request.state) {
        outln!("{}", view::TerminalLine::detail("Now", &status.to_string()).painted())?;
    }
    let trust = requests.trust(&request.shown.project)?;
    for ruling in request.decided.iter().chain(&request.revoked) {
        match trust.verify_for(&ruling.proof, &request.shown) {
            Ok(verified) => {
                let signed =
                    escape(&format!("{}: {}", verified.names(), terms(verified.decision())));
                outln!("{} {signed}", paint(GOOD, "Signed by"))?;
                if let Some(reason) = &verified.decision().reason {
                    outln!("{} {}", paint(GOOD, "with the reason:"), escape(reason))?;
                }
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
