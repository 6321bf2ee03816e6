use anyhow::Result;
use vetogate_requests::records::RecordRevocation;

use crate::key::{self, KeyFlag};
use crate::terminal::Exit;
use crate::{filing, records};

/// Take back a plan or an override, wherever it was signed
#[derive(clap::Args)]
pub struct Args {
    /// The record's name or file, as `vetogate decisions` lists it
    name: String,
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: String,
    #[command(flatten)]
    key: KeyFlag,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let revocation = RecordRevocation::of(&filing, &args.name, &args.reason)?;
    records::print(&revocation.record)?;
    let key = args.key.unlock(&filing.system, revocation.signers())?;
    let signed = key::sign(&key, vec![revocation.decision.clone()])?;
    let written = revocation.submit(&filing, signed)?;
    outln!("It is revoked.")?;
    records::print_written(&written)?;
    Ok(Exit::Done)
}
