use anyhow::{Context, Result, ensure};
use serde_json::json;
use vetogate_authority::project_root;
use vetogate_hosts::Host;
use vetogate_policy::portable::LeftOut;
use vetogate_setup::host_rules::export::{HostExport, Translation};
use vetogate_setup::host_rules::export_files;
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

    let Translation { hosts: exports, left_out, mut notes } = match args.remove {
        true => Translation::empty(&hosts),
        false => Translation::of(&system, root, &hosts, args.standalone)?,
    };
    let changed = export_files::write(&system, root, &exports, args.dry_run)?;
    if args.json {
        print_json(
            &json!({ "version": 1, "hosts": exports, "left_out": left_out, "changed": changed, "notes": notes }),
        )?;
        return Ok(Exit::Done);
    }
    let mut left = lines(&left_out, "");
    for HostExport { host, export } in exports.iter().filter(|_| !args.remove) {
        let title = host.title();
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
