//! The second review: a signature on a branch's finished diff.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use vetogate_authority::decisions::{PlanRequirements, RecordStore, on_branch, title};
use vetogate_policy::Zone;
use vetogate_requests::section;
use vetogate_sign::Kind;
use vetogate_text::counted;
use vetogate_verify::{GitRepo, MergeCandidate, TreeChange, folder_at, review};

use super::Args;
use crate::terminal::{Exit, GOOD, paint, print_json};
use crate::{filing, records};

/// Far more than a person reads before signing.
const MOST_BYTES: usize = 4 << 20;

#[derive(clap::Args)]
pub struct Flags {
    /// At the code gate: what the branch will be merged into, by default the main branch
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// At the code gate: what the reviewer should know about the change
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let filing = filing::here()?;
    let (system, policy, root) = (&filing.system, &filing.project.policy, filing.root()?);
    let (base, head) = range(&args, &GitRepo::holding(system, root)?.0)?;
    let candidate = MergeCandidate::of_branch(system, root, &base, &head)?;

    let records = folder_at("", policy.decisions().path);
    let is_code = |path: &str| records.as_ref().is_none_or(|folder| !path.starts_with(folder));
    let is_guarded = |path: &str| {
        policy.code_review(path).is_some()
            || policy.guarding_zone(path, system.now()) == Some(Zone::Red)
    };
    let mut changes = candidate.base.changes(&candidate.merged, &candidate.folder);
    changes.retain(|change| is_code(change.path));
    if changes.iter().any(|change| is_guarded(change.path)) {
        changes.retain(|change| is_guarded(change.path));
    }
    if head == "HEAD" {
        ensure_committed(&candidate, &changes, is_guarded)?;
    }
    ensure!(!changes.is_empty(), "nothing is to be reviewed: {head} changes nothing in {base}");

    let changes = candidate.repo.both_sides(&changes)?;
    let signed = RecordStore::of(system, policy, root).read()?;
    let requirements = PlanRequirements::of(policy, &filing.project.name, system.now());
    let reviews = review::Reviews::among(&signed, &requirements);
    if changes.iter().all(|(change, sides)| reviews.of(change, sides).is_some()) {
        match args.filing.json {
            true => print_json(&json!({ "version": 1, "state": "approved" }))?,
            false => outln!("{}", paint(GOOD, "This diff is signed."))?,
        }
        return Ok(Exit::Done);
    }

    let mut sections = vec![section(title::BRANCH, &candidate.branch)];
    sections.extend(args.code.reason.iter().map(|reason| section("Why", reason)));
    sections.extend(review::sections(&changes));
    let size: usize = sections.iter().map(|section| section.text.len()).sum();
    ensure!(size <= MOST_BYTES, "the diff is larger than 4 MiB: submit it in smaller branches");
    let (files, place) = (counted(changes.len(), "file"), on_branch(&candidate.branch));
    let consequence = format!("merges the changes to {files} on {place}");
    let shown = filing.document(Kind::Code, &args.filing.actor, &consequence, sections);
    let shown = filing.for_zone(shown)?;
    let wait = args.filing.wait();
    records::report(
        &filing,
        &shown,
        &filing.file(&shown, wait, filing::say_waiting)?,
        args.filing.json,
    )
}

/// The base and the head, from `BASE..HEAD`, or from a commit and `--base`.
fn range(args: &Args, repo: &GitRepo) -> Result<(String, String)> {
    let given =
        args.path.as_deref().map_or(Some(""), Path::to_str).context("this is no revision")?;
    let (base, head) = given.split_once("...").or(given.split_once("..")).unwrap_or(("", given));
    let base = match (base, &args.code.base) {
        ("", Some(base)) => base,
        ("", None) => repo.trunk()?,
        (base, None) => base,
        (_, Some(_)) => bail!("give a range or --base, not both"),
    };
    Ok((base.to_owned(), if head.is_empty() { "HEAD" } else { head }.to_owned()))
}

/// A signature on the commits would not fit what is then merged.
fn ensure_committed(
    candidate: &MergeCandidate,
    changes: &[TreeChange<'_>],
    is_guarded: impl Fn(&str) -> bool,
) -> Result<()> {
    let uncommitted = candidate.repo.uncommitted()?;
    let mut inside = uncommitted.iter().filter_map(|path| path.strip_prefix(&candidate.folder));
    match inside.find(|path| is_guarded(path) || changes.iter().any(|it| it.path == *path)) {
        Some(path) => bail!("{path} has changes that are not committed: commit them first"),
        None => Ok(()),
    }
}
