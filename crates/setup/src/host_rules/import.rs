//! A host's deny and ask rules, as `[[rule]]` tables that stop at least the same calls.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use toml_edit::{Table, value};
use vetogate_authority::Sources;
use vetogate_hosts::rules::HostRule;
use vetogate_hosts::settings::read_text;
use vetogate_hosts::{HOOK, Host};
use vetogate_policy::portable::LeftOut;
use vetogate_policy::{Policy, PolicyScope, Verdict};
use vetogate_sys::{POLICY_FILE, System, digest};
use vetogate_text::plain;

use super::reading::rules_in;
use crate::change::{self, FileChange};

/// What an import does, or would do.
#[derive(Default, Serialize)]
pub struct ImportReport {
    version: u32,
    pub imported: Vec<ImportedRule>,
    pub left_out: Vec<LeftOut>,
    /// How many allow rules stay the host's.
    pub allows: usize,
    pub notes: Vec<String>,
    /// The new `[[rule]]` tables.
    #[serde(skip)]
    pub tables: String,
}

#[derive(Serialize)]
pub struct ImportedRule {
    pub rule: String,
    pub id: String,
}

pub struct RuleTable {
    pub id: String,
    table: String,
}

/// Adds the rules in a project's settings to its policy, or with no `root` the user's to theirs.
pub fn import(system: &System, root: Option<&Path>, dry_run: bool) -> Result<ImportReport> {
    let scope = if root.is_some() { PolicyScope::Project } else { PolicyScope::User };
    let mut sources = Sources::read(system, root)?;
    let bars = sources.compile(system, root)?.policy.portable(&[scope], system.now()).bars;
    let path = change::target(&policy_file(system, root))?;
    let before = read_text(&path)?;
    let text = before.clone().unwrap_or_default();

    let mut report = ImportReport { version: 1, ..ImportReport::default() };
    let mut new: Vec<RuleTable> = Vec::new();
    for (host, rule) in importable(system, root)? {
        match translate(host, &rule, scope) {
            _ if rule.verdict == Verdict::Pass => report.allows += 1,
            _ if rule.repeats(&bars) || guards_own_files(host, &rule, system) => {}
            Ok(it) if text.contains(&it.id) || new.iter().any(|other| other.id == it.id) => {}
            Ok(it) => {
                if rule.command().is_some_and(|command| !command.ends_with('*')) {
                    report
                        .notes
                        .push(format!("{} now matches with more arguments too.", rule.text));
                }
                report.imported.push(ImportedRule { rule: rule.text, id: it.id.clone() });
                new.push(it);
            }
            Err(reason) => report.left_out.push(LeftOut { rule: rule.text, reason }),
        }
    }
    if !new.is_empty() {
        let after = added_to(&text, &new);
        *sources.policy_of(scope) = Some(plain(after.clone()));
        let compiled = sources.compile(system, root);
        compiled.context("nothing was changed, because the new rules do not fit")?;
        if !dry_run {
            change::commit(&[FileChange { path, before, after: Some(after) }])?;
        }
    }
    Ok(ImportReport { tables: added_to("", &new), ..report })
}

pub fn policy_file(system: &System, root: Option<&Path>) -> PathBuf {
    root.map_or_else(|| system.user_policy(), |root| root.join(POLICY_FILE))
}

/// The rules of each host that has an importer.
fn importable(system: &System, root: Option<&Path>) -> Result<Vec<(Host, HostRule)>> {
    let mut found = Vec::new();
    for host in Host::ALL.into_iter().filter(|host| host.rules().importer.is_some()) {
        let own = root.map(|root| root.join(host.folder_name()));
        for file in host.rules().files.within(&own.unwrap_or(host.user_folder(&system.home))) {
            found.extend(rules_in(host, &file)?.into_iter().map(|rule| (host, rule)));
        }
    }
    Ok(found)
}

/// `init` writes these, and a built-in rule says the same.
fn guards_own_files(host: Host, rule: &HostRule, system: &System) -> bool {
    let path = host.rules().importer.as_ref().and_then(|it| (it.edited_path)(rule)).map(Path::new);
    path.is_some_and(|path| path.starts_with(system.state.path()) || path.ends_with(HOOK))
}

/// `scope` says whose settings hold the rule. The error is the reason why there is no such table.
pub fn translate(host: Host, rule: &HostRule, scope: PolicyScope) -> Result<RuleTable, String> {
    let importer = host.rules().importer.as_ref().ok_or("this host's rules cannot be imported")?;
    let (verdict, did) = match rule.verdict {
        Verdict::Pass => {
            return Err("Vetogate only objects, so an allow rule stays the host's".into());
        }
        Verdict::Ask => ("ask", "asked about"),
        Verdict::Deny => ("deny", "denied"),
    };
    let id = format!("{host}-{verdict}-{:.8}", digest(&rule.text));
    let mut table = Table::new();
    table.insert("id", value(&id));
    table.extend((importer.conditions)(rule, scope)?);
    table.insert("verdict", value(verdict));
    table.insert("why", value(format!("{}'s settings {did} {}.", host.title(), rule.text)));
    let table = format!("\n[[rule]]\n{table}");
    Policy::parse(None, Some(&table)).map_err(|error| error.message)?;
    Ok(RuleTable { id, table })
}

/// The policy with those of the rules that it lacks.
pub fn added_to<'a>(policy: &str, rules: impl IntoIterator<Item = &'a RuleTable>) -> String {
    let add = |text: String, it: &RuleTable| match text.contains(&it.id) {
        true => text,
        false if policy.contains("\r\n") => text + &it.table.replace('\n', "\r\n"),
        false => text + &it.table,
    };
    rules.into_iter().fold(policy.to_owned(), add)
}
