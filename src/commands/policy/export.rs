use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use vetogate_authority::{Sources, project_at, project_root};
use vetogate_hosts::Host;
use vetogate_policy::Policy;
use vetogate_policy::portable::LeftOut;
use vetogate_setup::host_rules::export::{self, Export, Site, writing};
use vetogate_setup::short;
use vetogate_sys::{System, files};
use vetogate_text::{counted, escape_lines};

use crate::setup::{current_folder, show_notes};
use crate::terminal::{BOLD, Exit, GOOD, paint, print_json};

/// Give each agent the rules that it can enforce itself, as a second layer
#[derive(clap::Args)]
pub struct Args {
    /// claude, codex or gemini. By default, those that have a folder in the project
    #[arg(long = "host", value_name = "HOST", value_delimiter = ',')]
    hosts: Vec<Host>,
    /// Export more than the hard denies, for use without the hook
    #[arg(long)]
    standalone: bool,
    /// Take out what was exported
    #[arg(long, conflicts_with = "standalone")]
    remove: bool,
    /// Show the rules, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let root = project_root(&system, &current_folder()?)
        .context("no project holds this folder: run `vetogate init` to make one")?;
    let root = &files::resolved(&root);
    let is_chosen = |host: &Host| match args.hosts.as_slice() {
        [] => root.join(host.folder_name()).is_dir(),
        named => named.contains(host),
    };
    let hosts: Vec<_> = Host::ALL.into_iter().filter(is_chosen).collect();
    ensure!(!hosts.is_empty(), "this project has no agent's settings: name one with --host");

    let (mut notes, mut left_out) = (Vec::new(), Vec::new());
    let exports: Vec<_> = if args.remove {
        hosts.into_iter().map(Export::empty).collect()
    } else {
        let chosen = export::choose(&policy(&system, root, &mut notes)?, args.standalone);
        left_out = chosen.left_out;
        let site = Site { home: &system.home, root };
        hosts.into_iter().map(|host| Export::new(host, &chosen.bars, site)).collect()
    };
    let changed = writing::write(&system, root, &exports, args.dry_run)?;
    if args.json {
        print_json(
            &json!({ "version": 1, "hosts": exports, "left_out": left_out, "changed": changed, "notes": notes }),
        )?;
        return Ok(Exit::Done);
    }
    let mut left = lines(&left_out, "");
    for export in exports.iter().filter(|_| !args.remove) {
        let title = export.host.title();
        outln!("{} {}", paint(BOLD, format!("{title}:")), counted(export.rules.len(), "rule"))?;
        for rule in export.rules.iter().filter(|_| args.dry_run) {
            outln!("{}", escape_lines(rule))?;
        }
        left.extend(lines(&export.left_out, &format!(" in {title}")));
        notes.extend(export.notes.clone());
    }
    let verb = if args.dry_run { "Would change" } else { "Changed" };
    for path in &changed {
        outln!("{} {}", paint(GOOD, verb), short(path, Some(root), &system))?;
    }
    if changed.is_empty() {
        outln!("No file needs a change.")?;
    }
    show_notes("Not translated", &left)?;
    show_notes("Take note", &notes)?;
    Ok(Exit::Done)
}

/// The accepted policy where there is one, so that an edit alone takes no rule from a host.
fn policy(system: &System, root: &Path, notes: &mut Vec<String>) -> Result<Policy> {
    let written = Sources::read(system, Some(root)).and_then(|it| it.compile(system, Some(root)));
    let Some(accepted) = project_at(system, root)?.filter(|it| it.root.is_some()) else {
        return Ok(written?.policy);
    };
    if !written.is_ok_and(|written| written.policy == accepted.policy) {
        notes.push("This is the accepted policy. The files differ from it: run `vetogate policy accept`, and export again.".to_owned());
    }
    Ok(accepted.policy)
}

/// One line for each reason.
fn lines(left_out: &[LeftOut], place: &str) -> Vec<String> {
    let mut sorted: Vec<_> = left_out.iter().collect();
    sorted.sort_by_key(|it| &it.reason);
    let line = |group: &[&LeftOut]| {
        let rules = Vec::from_iter(group.iter().map(|it| it.rule.as_str())).join(", ");
        Some(format!("{rules}{place}: {}.", group.first()?.reason))
    };
    sorted.chunk_by(|a, b| a.reason == b.reason).filter_map(line).collect()
}
