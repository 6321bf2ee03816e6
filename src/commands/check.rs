use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use vetogate_authority::{Sources, project_at, project_root};
use vetogate_policy::Policy;
use vetogate_ship::check::{CheckOptions, check_site};
use vetogate_sys::System;

use crate::shipping::site_report;
use crate::terminal::{Exit, print_json};

/// Check a built site for broken links, leftovers and leaks
#[derive(clap::Args)]
pub struct Args {
    /// The folder that holds the built site
    #[arg(required_unless_present = "list")]
    dir: Option<PathBuf>,
    /// Where the site will be served, such as https://example.com/docs/ or just /docs/
    #[arg(long)]
    url: Option<String>,
    /// Also fetch the links that lead to other sites
    #[arg(long)]
    outside_links: bool,
    /// Run the policy's check commands though nobody has accepted it on this machine, as in CI
    #[arg(long)]
    run_commands: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Print JSON: the same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Show every fault, not only the first few of each check
    #[arg(long)]
    all: bool,
    /// List the checks
    #[arg(long, conflicts_with = "dir")]
    list: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(args: Args) -> Result<Exit> {
    let format = if args.json { Format::Json } else { args.format };
    let Some(folder) = &args.dir else {
        site_report::print_checks(format == Format::Json)?;
        return Ok(Exit::Done);
    };
    let system = System::from_env()?;
    let (root, policy, is_accepted) = policy_for(&system, folder)?;
    let url = args.url.as_deref().or_else(|| shipped_url(&policy, &root, folder));
    let may_run_commands = is_accepted || args.run_commands;
    let options = CheckOptions { url, outside_links: args.outside_links, may_run_commands };
    site_report::warn_of_hidden_tier(&system, &policy);
    let report = check_site(&system, folder, &root, &policy, options)?;
    match format {
        Format::Text => site_report::print_text(&report, args.all),
        Format::Json => print_json(&report),
        Format::Github => site_report::print_annotations(&report, folder),
    }?;
    if is_accepted && !report.passed() && has_unaccepted_edits(&system, &root, &policy) {
        eprintln!("The policy has edits that do not count yet: run `vetogate policy accept`.");
    }
    Ok(if report.passed() { Exit::Done } else { Exit::Refused })
}

fn has_unaccepted_edits(system: &System, root: &Path, accepted: &Policy) -> bool {
    let written = Sources::read(system, Some(root)).and_then(|it| it.compile(system, Some(root)));
    !written.is_ok_and(|it| it.policy == *accepted)
}

/// The address that the policy's `[ship]` section gives for this folder.
fn shipped_url<'a>(policy: &'a Policy, root: &Path, folder: &Path) -> Option<&'a str> {
    let folder = folder.canonicalize().ok()?;
    let is_folder = |path: &String| root.join(path).canonicalize().is_ok_and(|it| it == folder);
    policy.ship_targets().find(|it| it.artifact.as_ref().is_some_and(is_folder))?.url.as_deref()
}

/// The root and policy of the project that holds the site, or else the working folder, and whether
/// a person accepted it. In CI nobody has, and the files are read as they are.
fn policy_for(system: &System, folder: &Path) -> Result<(PathBuf, Policy, bool)> {
    let here = env::current_dir()?;
    // A policy file that a build copied into the site has no say in it.
    let site = folder.canonicalize().unwrap_or_else(|_| here.join(folder));
    let around = if site == here { &here } else { site.parent().unwrap_or(&site) };
    let root = project_root(system, around).or_else(|| project_root(system, &here));
    match project_at(system, root.as_deref().unwrap_or(&here))? {
        Some(project) if project.root.is_some() || root.is_none() => {
            let root = project.root.unwrap_or(here);
            Ok((root, project.policy, true))
        }
        _ => {
            let sources = Sources::read(system, root.as_deref())?;
            let policy = sources.compile(system, root.as_deref())?.policy;
            Ok((root.unwrap_or(here), policy, false))
        }
    }
}
