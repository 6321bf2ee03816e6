use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use vetogate_authority::{Sources, project_root};
use vetogate_hosts::Host;
use vetogate_policy::portable::LeftOut;
use vetogate_policy::{Scope, Verdict};
use vetogate_setup::change::{self, Change, read_text};
use vetogate_setup::host_rules::HostRule;
use vetogate_setup::host_rules::import::{Imported, added_to, translate};
use vetogate_setup::host_rules::reading::{rule_files, rules_in};
use vetogate_setup::{hook, short};
use vetogate_sys::{POLICY_FILE, System};
use vetogate_text::{counted, escape, plain};

use crate::setup::{current_folder, show_notes};
use crate::terminal::{DIM, Exit, GOOD, paint, print_json};

/// Add Claude Code's deny and ask rules to the policy
#[derive(clap::Args)]
pub struct Args {
    /// From the user's settings into the user's policy, in place of the project's
    #[arg(long)]
    user: bool,
    /// Show the new rules, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    version: u32,
    imported: Vec<Row>,
    left_out: Vec<LeftOut>,
    /// How many allow rules stay the host's.
    allows: usize,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    rule: String,
    id: String,
}

pub fn run(args: Args) -> Result<Exit> {
    let system = System::from_env()?;
    let (scope, root, folder, file) = if args.user {
        (Scope::User, None, Host::Claude.user_folder(&system.home), system.user_policy())
    } else {
        let root = project_root(&system, &current_folder()?).context(
            "no project holds this folder: run `vetogate init` to make one, or add --user",
        )?;
        let (folder, file) = (root.join(Host::Claude.folder_name()), root.join(POLICY_FILE));
        (Scope::Project, Some(root), folder, file)
    };
    let root = root.as_deref();
    let mut sources = Sources::read(&system, root)?;
    let bars = sources.compile(&system, root)?.policy.portable(&[scope], system.now()).bars;
    let path = change::target(&file)?;
    let before = read_text(&path)?;
    let text = before.clone().unwrap_or_default();

    let mut report = Report { version: 1, ..Report::default() };
    let mut new: Vec<Imported> = Vec::new();
    for settings in rule_files(Host::Claude, &folder) {
        for rule in rules_in(Host::Claude, &settings)? {
            match translate(&rule, scope) {
                _ if rule.verdict == Verdict::Pass => report.allows += 1,
                _ if rule.repeats(&bars) || guards_own_files(&rule, &system) => {}
                Ok(it) if text.contains(&it.id) || new.iter().any(|other| other.id == it.id) => {}
                Ok(it) => {
                    if rule.command().is_some_and(|command| !command.ends_with('*')) {
                        report
                            .notes
                            .push(format!("{} now matches with more arguments too.", rule.text));
                    }
                    report.imported.push(Row { rule: rule.text, id: it.id.clone() });
                    new.push(it);
                }
                Err(reason) => report.left_out.push(LeftOut { rule: rule.text, reason }),
            }
        }
    }
    if !new.is_empty() {
        let after = added_to(&text, &new);
        *sources.policy_of(scope) = Some(plain(after.clone()));
        sources
            .compile(&system, root)
            .context("nothing was changed, because the new rules do not fit")?;
        if !args.dry_run {
            change::commit(&[Change { path, before, after: Some(after) }])?;
        }
    }
    if args.json {
        print_json(&report)?;
    } else if args.dry_run {
        outln!("{}", vetogate_text::escape_lines(added_to("", &new).trim()))?;
        report.show_rest()?;
    } else {
        report.show(&short(&file, root, &system), args.user)?;
    }
    Ok(Exit::Done)
}

/// `init` writes these, and a built-in rule says the same.
fn guards_own_files(rule: &HostRule, system: &System) -> bool {
    let path = rule.pattern.as_deref().filter(|_| rule.tool == "Edit").map(Path::new);
    path.is_some_and(|path| path.starts_with(system.state.path()) || path.ends_with(hook::NAME))
}

impl Report {
    fn show(&self, file: &str, is_users: bool) -> Result<()> {
        for Row { rule, id } in &self.imported {
            outln!("{} {}  {}", paint(GOOD, "Imported"), escape(rule), paint(DIM, id))?;
        }
        match self.imported.len() {
            0 => outln!("Nothing to import into {file}.")?,
            rules => {
                let flag = if is_users { " --user" } else { "" };
                outln!(
                    "Added {} to {file}. Run `vetogate policy accept{flag}` to keep them.",
                    counted(rules, "rule")
                )?;
            }
        }
        self.show_rest()
    }

    fn show_rest(&self) -> Result<()> {
        let mut left: Vec<_> =
            self.left_out.iter().map(|it| format!("{}: {}", it.rule, it.reason)).collect();
        if self.allows > 0 {
            left.push(format!("{}: Vetogate only objects", counted(self.allows, "allow rule")));
        }
        show_notes("Not imported", &left)?;
        show_notes("Wider than before", &self.notes)
    }
}
