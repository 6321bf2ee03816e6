use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use vetogate_authority::project_at;
use vetogate_ship::review::{Mark, review_item};
use vetogate_sys::{System, files};

use crate::setup::current_folder;
use crate::shipping::site_report::warn_of_hidden_tier;
use crate::terminal::{BAD, Exit, GOOD, paint, print_json};

/// Hold a draft to the written rules and the claim ledger. It edits nothing, and approves nothing
#[derive(clap::Args)]
pub struct Args {
    /// A draft, or a folder of them
    path: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { path, json }: Args) -> Result<Exit> {
    let (system, here) = (System::from_env()?, current_folder()?);
    let item = files::resolved(&here.join(path));
    let project_at = |folder: &Path| -> Result<_> {
        Ok(project_at(&system, folder)?.and_then(|it| it.root.map(|root| (root, it.policy))))
    };
    let (root, policy) = project_at(&item)?.or(project_at(&here)?).context(
        "this folder has no accepted rules to review by: run `vetogate init --preset content` in it",
    )?;
    let mut review = review_item(&system, &policy, &root, &item, &item)?;
    if warn_of_hidden_tier(&system, &policy) {
        review.rules.retain(|it| it.rule != "private-passage" || it.result != Mark::Pass);
    }
    if json {
        print_json(&review)?;
    } else {
        let colour = |mark| paint(if mark == Mark::Pass { GOOD } else { BAD }, mark);
        outln!("{}", review.lines(colour).join("\n"))?;
    }
    Ok(if review.passes() { Exit::Done } else { Exit::Refused })
}
