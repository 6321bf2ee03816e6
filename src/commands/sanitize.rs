use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use vetogate_ship::sanitize::Redaction;
use vetogate_text::escape;

use crate::filing::{self, FilingFlags};
use crate::setup::current_folder;
use crate::terminal::Exit;

/// Make a redacted copy of a private file, and release it once a person has approved it
///
/// The copy is kept beside the file, where it can be edited. Nothing of either is printed.
#[derive(clap::Args)]
pub struct Args {
    /// A text file in the private tier
    file: PathBuf,
    /// Where the approved copy goes [default: sanitized/NAME in the project]
    #[arg(long, value_name = "PATH")]
    to: Option<PathBuf>,
    /// Take out this name or phrase too; may be repeated
    #[arg(long, value_name = "WORDS")]
    redact: Vec<String>,
    /// Start again from the file, and replace the copy with any edits in it
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    filing: FilingFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let redaction = Redaction {
        folder: &current_folder()?,
        file: &args.file,
        to: args.to.as_deref(),
        phrases: &args.redact,
        fresh: args.fresh,
    };
    let copy = redaction.make(&filing, &args.filing.actor)?;
    let filed = args.filing.file(&filing, &copy.request)?;
    let released = copy.release(&filing, &filed)?.then_some(&copy.destination);
    if args.filing.json {
        return filing::report_json(&filed, json!({"copy": copy.editable, "released": released}));
    }
    let exit = filing::report(&filed, false)?;
    match (released, &copy.editable) {
        (Some(released), _) => outln!("Released as {}.", escape(released))?,
        (None, Some(copy)) => {
            outln!("The copy is {}. An edit to it makes a new request.", escape(copy))?
        }
        (None, None) => {}
    }
    Ok(exit)
}
