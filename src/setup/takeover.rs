//! A host's own ask rules. They prompt at the laptop even for a call that was signed elsewhere.
//!
//! Those in Claude Code's project settings can move into the policy. The rest are pointed out.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use toml_edit::{Table, value};
use vetogate_hosts::Host;
use vetogate_policy::Policy;
use vetogate_records::digest;

use super::change::read_text;
use super::document::Syntax;
use super::edit::Edit;
use super::receipt::Addition;
use super::{Plan, Wanted};

const ASK: [&str; 2] = ["permissions", "ask"];

pub struct AskRule {
    file: PathBuf,
    pub rule: String,
    /// The same as a `[[rule]]` of the policy.
    table: String,
}

/// The rules that can be taken over. `notes` gains a line about each file with others.
pub fn find(hosts: &[Host], root: &Path, home: &Path, notes: &mut Vec<String>) -> Vec<AskRule> {
    let mut found = Vec::new();
    for &host in hosts {
        let own = root.join(host.folder_name());
        for file in [&own, &host.user_folder(home)].into_iter().flat_map(|it| rule_files(host, it))
        {
            let mut staying = 0;
            let is_movable =
                host == Host::Claude && file.canonicalize().is_ok_and(|it| it.starts_with(&own));
            for rule in rules_in(host, &read_text(&file).ok().flatten().unwrap_or_default()) {
                match table(&rule).filter(|_| is_movable) {
                    Some(table) => found.push(AskRule { file: file.clone(), rule, table }),
                    None => staying += 1,
                }
            }
            if staying > 0 {
                notes.push(format!(
                    "{} has ask rules ({staying}) that init cannot take over. {} prompts for those calls even after you have signed them.",
                    file.display(),
                    host.title()
                ));
            }
        }
    }
    found
}

fn rule_files(host: Host, folder: &Path) -> Vec<PathBuf> {
    let all_in = |name| {
        let entries = fs::read_dir(folder.join(name)).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| path.is_file()).collect()
    };
    match host {
        Host::Claude => ["settings.json", "settings.local.json"].map(|it| folder.join(it)).into(),
        Host::Codex => all_in("rules"),
        Host::Gemini => all_in("policies"),
    }
}

fn rules_in(host: Host, text: &str) -> Vec<String> {
    let list = |syntax: Syntax, pointer| {
        let settings = syntax.parse(text).unwrap_or_default();
        settings.pointer(pointer).and_then(Value::as_array).cloned().unwrap_or_default().into_iter()
    };
    match host {
        Host::Claude => {
            list(Syntax::Json, "/permissions/ask").flat_map(serde_json::from_value).collect()
        }
        Host::Gemini => {
            let asks = |rule: &Value| rule.get("decision").is_some_and(|it| it == "ask_user");
            list(Syntax::Toml, "/rule").filter(asks).map(|rule| rule.to_string()).collect()
        }
        Host::Codex => {
            let asks = |line: &&str| {
                let line = line.replace(' ', "").replace('\'', "\"");
                !line.starts_with('#') && line.contains("decision=\"prompt\"")
            };
            text.lines().filter(asks).map(str::to_owned).collect()
        }
    }
}

/// A rule of the policy that asks about at least the same calls, if there is one.
fn table(rule: &str) -> Option<String> {
    let in_project = |path: &str| {
        (!path.starts_with("//") && !path.starts_with(['~', '!']))
            .then(|| path.strip_prefix("./").unwrap_or(path).to_owned())
    };
    let conditions = match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some(("Bash", command)) => {
            let words = command.trim_end_matches(":*").trim_end_matches(" *");
            // Claude Code matches the text, and the policy the words, which differ in these.
            (!words.contains(['|', '&', ';', '<', '>', '$', '=', '"', '\'', '\\'])).then_some(())?;
            vec![("command", words.to_owned())]
        }
        Some(("Edit", path)) => vec![("effect", "write".to_owned()), ("path", in_project(path)?)],
        Some(("Read", path)) => vec![("effect", "read".to_owned()), ("path", in_project(path)?)],
        Some(("WebFetch", domain)) => vec![("host", domain.strip_prefix("domain:")?.to_owned())],
        Some(_) => return None,
        // A server's name stands for all of its tools.
        None if rule.starts_with("mcp__") && rule.matches("__").count() == 1 => {
            vec![("tool", format!("{rule}__*"))]
        }
        None if rule == "Edit" => vec![("effect", "write".to_owned())],
        None => vec![("tool", rule.to_owned())],
    };
    let mut table = Table::new();
    table.insert("id", value(id(rule)));
    table.extend(conditions.into_iter().map(|(key, pattern)| (key, value(pattern))));
    table.insert("verdict", value("ask"));
    table.insert("why", value(format!("Claude Code's settings asked about {rule}.")));
    let text = format!("\n[[rule]]\n{table}");
    Policy::parse(None, Some(&text)).is_ok().then_some(text)
}

fn id(rule: &str) -> String {
    format!("claude-ask-{:.8}", digest(rule))
}

/// The policy with those of the rules that it lacks.
pub fn added_to(policy: &str, rules: &[AskRule]) -> String {
    let add = |text: String, it: &AskRule| match text.contains(&id(&it.rule)) {
        true => text,
        false if policy.contains("\r\n") => text + &it.table.replace('\n', "\r\n"),
        false => text + &it.table,
    };
    rules.iter().fold(policy.to_owned(), add)
}

/// Has `files` take the rules out of the host's settings, with those that an earlier run took.
pub fn take_out(
    rules: &[AskRule],
    root: &Path,
    plan: &Plan,
    files: &mut Vec<Wanted>,
) -> Result<()> {
    for path in rule_files(Host::Claude, &root.join(Host::Claude.folder_name())) {
        let mut edits = plan.taken_from(&path)?;
        edits.extend(
            rules.iter().filter(|it| it.file == path).map(|it| Edit::take(&ASK, &*it.rule)),
        );
        match files.iter_mut().find(|wanted| wanted.path == path) {
            Some(Wanted { addition: Addition::Settings(_, others), .. }) => others.extend(edits),
            _ if edits.is_empty() => {}
            _ => files.push(Wanted {
                path,
                project: Some(root.to_owned()),
                holds: "ask rules, now in the policy",
                addition: Addition::Settings(Syntax::Json, edits),
            }),
        }
    }
    Ok(())
}
