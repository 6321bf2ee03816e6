use anyhow::Result;
use vetogate_requests::Requests;
use vetogate_sys::System;
use vetogate_text::escape;

use crate::terminal::{DIM, Exit, WARN, paint, print_json};

/// List the approvals, scopes and kills that are in force
#[derive(clap::Args)]
pub struct Args {
    /// Print JSON: an array of grants
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let requests = Requests::new(&System::from_env()?);
    // Opening the queue finishes any decision that a crash has left half made.
    requests.queue()?;
    let mut grants = requests.grants()?;
    grants.retain(|grant| !grant.is_dormant);
    if args.json {
        print_json(&grants)?;
        return Ok(Exit::Done);
    }
    for grant in &grants {
        let number = grant.request.map(|number| number.to_string()).unwrap_or_default();
        outln!("{}  {}", paint(WARN, format_args!("{number:>4}")), escape(&grant.terms))?;
        let signers = Vec::from_iter(grant.signers.iter().cloned()).join(", ");
        let about = format!("{}: {}; signed by {signers}", grant.project, grant.consequence);
        outln!("      {}", paint(DIM, escape(&about)))?;
    }
    match grants.is_empty() {
        true => outln!("No grant is in force.")?,
        false => outln!("`vetogate revoke NUMBER` takes one back.")?,
    }
    Ok(Exit::Done)
}
