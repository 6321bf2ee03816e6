use std::io::{self, IsTerminal};

use anyhow::{Result, bail, ensure};
use vetogate_authority::{AcceptTarget, Acceptance, person, project_root};
use vetogate_sys::System;

use crate::key::KeyFlag;
use crate::setup::current_folder;
use crate::signers::{review, signature};
use crate::terminal::{Exit, GOOD, confirm, paint, print_json};

/// Put the policy files in force, after seeing what they loosen and tighten
#[derive(clap::Args)]
pub struct Args {
    /// Accept the user's policy for everything outside projects
    #[arg(long)]
    user: bool,
    /// Ask no question. A loosening still takes a terminal, and a signature once there is a signer
    #[arg(long, short)]
    yes: bool,
    /// Only show the changes; exit with 3 if there is something to accept
    #[arg(long, conflicts_with_all = ["sign", "request"])]
    dry_run: bool,
    /// Print the changes as JSON
    #[arg(long, requires = "dry_run")]
    json: bool,
    /// Sign a new version even if nothing loosens
    #[arg(long)]
    sign: bool,
    /// Leave the change in the queue for a signer, such as one with a passkey
    #[arg(long, conflicts_with = "key")]
    request: bool,
    #[command(flatten)]
    key: KeyFlag,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let here = current_folder()?;
    let root = project_root(&system, &here);
    let scope = match &root {
        _ if args.user => AcceptTarget::User,
        Some(root) => AcceptTarget::Project(root),
        None => {
            bail!("no project holds this folder: run `vetogate init` to make one, or add --user")
        }
    };
    let mut acceptance = Acceptance::prepare(&system, scope)?;
    let mut must_sign = args.sign || acceptance.tips().len() > 1;
    let pending = if acceptance.is_settled() && !must_sign { Exit::Done } else { Exit::Waiting };
    if args.json {
        print_json(&acceptance.changes)?;
        return Ok(pending);
    }
    review::show_chain(&acceptance)?;
    if pending == Exit::Done {
        outln!("Nothing to accept: the files are the accepted policy.")?;
        return Ok(Exit::Done);
    }
    // The project's files, the user's files and trust in a new chain are each accepted apart.
    while must_sign || !acceptance.is_settled() {
        review::show_changes(&acceptance)?;
        if args.dry_run {
            return Ok(pending);
        }
        let exit = args.accept(&system, &acceptance, must_sign)?;
        if exit != Exit::Done {
            return Ok(exit);
        }
        outln!("{}", paint(GOOD, "Accepted."))?;
        (acceptance, must_sign) = (Acceptance::prepare(&system, scope)?, false);
        if !acceptance.loosens() {
            // What is left was in the list above, and takes no signature.
            acceptance.accept(&person())?;
            break;
        }
    }
    if let Some(notice) =
        root.and_then(|root| vetogate_verify::github::setup::notice(&system, &root))
    {
        outln!("{}", vetogate_text::escape(&notice))?;
    }
    Ok(Exit::Done)
}

impl Args {
    fn accept(&self, system: &System, acceptance: &Acceptance, must_sign: bool) -> Result<Exit> {
        if must_sign || acceptance.needs_signature() {
            return signature::obtain(system, acceptance, (!self.request).then_some(&self.key));
        }
        acceptance.check_signers()?;
        ensure!(
            !acceptance.loosens() || io::stdin().is_terminal(),
            "a loosening takes a person, and there is no terminal: run this in one"
        );
        if !self.yes && !confirm("Accept this policy?")? {
            outln!("Not accepted. The stricter of the files and the accepted copy applies.")?;
            return Ok(Exit::Refused);
        }
        acceptance.accept(&person())?;
        Ok(Exit::Done)
    }
}
