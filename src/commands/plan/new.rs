use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::tz::TimeZone;
use serde_json::json;
use vetogate_authority::decisions::{DETACHED, dated_name, is_trunk, skeleton};
use vetogate_authority::plans::branch_at;
use vetogate_sys::files;
use vetogate_text::escape;

use crate::filing;
use crate::records::{as_typed, pattern_for};
use crate::terminal::{Exit, print_json};

const DAY: Duration = Duration::from_hours(24);
const USUAL: Duration = Duration::from_hours(14 * 24);

/// Write the skeleton of a plan among the decisions, and print its path
#[derive(clap::Args)]
pub struct Args {
    /// What is to be built, in a few words
    title: Vec<String>,
    /// A file, folder or pattern that the plan opens; give it once for each
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<String>,
    /// The branch that it is for [default: the present one]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Another project that shares the decisions, and that the plan is for too
    #[arg(long = "repository", value_name = "NAME")]
    repositories: Vec<String>,
    /// An earlier plan that this one ends
    #[arg(long, value_name = "NAME")]
    supersedes: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let (root, store, now) = (filing.root()?, filing.store()?, filing.system.now());
    let settings = filing.project.policy.decisions();
    ensure!(
        !store.is_outside || store.folder.is_dir(),
        "the decisions are kept in {}, which is not there: clone or make it first",
        settings.path
    );
    let branch = args.branch.unwrap_or_else(|| branch_at(&filing.system, root));
    ensure!(branch != DETACHED, "HEAD is detached: switch to a branch, or name one with --branch");
    let lasts = if is_trunk(&branch) { DAY } else { USUAL }.min(settings.lasts.saturating_sub(DAY));
    let last_day = TimeZone::UTC.to_datetime(now.checked_add(lasts)?).date();
    let paths = args.paths.iter().map(|path| pattern_for(root, path)).collect::<Result<_>>()?;
    let is_shared = store.is_outside || !args.repositories.is_empty();
    let repositories = is_shared.then(|| store.project_name()).into_iter().chain(args.repositories);

    let mut fields = vec![
        ("branch", vec![branch]),
        ("expires", vec![last_day.to_string()]),
        ("paths", paths),
        ("repositories", repositories.collect()),
        ("supersedes", args.supersedes),
    ];
    fields.retain(|(key, values)| *key == "paths" || !values.is_empty());
    let title = Vec::from_iter(args.title.iter().flat_map(|it| it.split_whitespace())).join(" ");
    let title = Some(title.as_str()).filter(|title| !title.is_empty());

    let stem = dated_name(now, title.unwrap_or("plan"));
    let mut names =
        [stem.clone()].into_iter().chain((2..u32::MAX).map(|it| format!("{stem}-{it}")));
    let is_free = |name: &String| !store.page(name).exists() && !store.signature(name).exists();
    let mut file = store.page(&names.find(is_free).context("no name is free for the plan")?);
    let page = skeleton(title, &fields);
    match files::publish_text(store.bounds(), &file, &page) {
        // A sandbox closes the folder, and a sheet can be submitted from anywhere.
        Err(error) if matches!(error.cause.kind(), ReadOnlyFilesystem | PermissionDenied) => {
            let scratch = tempfile::Builder::new().prefix(&stem).suffix(".md").tempfile()?;
            file = scratch.keep()?.1;
            std::fs::write(&file, page)?;
        }
        written => written?,
    }

    if args.json {
        print_json(&json!({ "version": 1, "file": file }))?;
        return Ok(Exit::Done);
    }
    let file = escape(&as_typed(&file));
    outln!("{file}")?;
    writeln!(io::stderr(), "Fill in every part, then run `vetogate plan submit {file}`.")?;
    Ok(Exit::Done)
}
