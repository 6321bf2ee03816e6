//! Claude Code's deny and ask rules, as `[[rule]]` tables that stop at least the same calls.

use toml_edit::{Array, Item, Table, value};
use vetogate_policy::{Policy, Scope, Verdict};
use vetogate_sys::digest;

use super::HostRule;
use super::rule::SHELL;

/// The tools that take a path in a rule, though Claude Code consults only `Edit`.
pub const WRITERS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];

pub struct Imported {
    pub id: String,
    table: String,
}

/// `scope` says whose settings hold the rule. The error is the reason why there is no such table.
pub fn translate(rule: &HostRule, scope: Scope) -> Result<Imported, String> {
    let (verdict, did) = match rule.verdict {
        Verdict::Pass => {
            return Err("Vetogate only objects, so an allow rule stays the host's".into());
        }
        Verdict::Ask => ("ask", "asked about"),
        Verdict::Deny => ("deny", "denied"),
    };
    let id = format!("claude-{verdict}-{:.8}", digest(&rule.text));
    let mut table = Table::new();
    table.insert("id", value(&id));
    table.extend(conditions(rule, scope)?);
    table.insert("verdict", value(verdict));
    table.insert("why", value(format!("Claude Code's settings {did} {}.", rule.text)));
    let table = format!("\n[[rule]]\n{table}");
    Policy::parse(None, Some(&table)).map_err(|error| error.message)?;
    Ok(Imported { id, table })
}

fn conditions(rule: &HostRule, scope: Scope) -> Result<Vec<(&'static str, Item)>, &'static str> {
    let on = |effect: Item, pattern| {
        Ok(vec![("effect", effect), ("path", value(path(pattern, scope)?))])
    };
    match (rule.tool.as_str(), rule.pattern.as_deref()) {
        (SHELL, Some(command)) => {
            // Claude Code matches the text, and the policy the words, which differ in these.
            if command.contains(['|', '&', ';', '<', '>', '$', '=', '"', '\'', '\\']) {
                return Err("it matches shell syntax, and a command pattern matches words");
            }
            Ok(vec![("command", value(command.trim_end_matches(" *")))])
        }
        (tool, Some(pattern)) if WRITERS.contains(&tool) => on(value("write"), pattern),
        // What Claude Code may not read, it does not write either.
        ("Read", Some(pattern)) if rule.verdict == Verdict::Deny => {
            on(value(Array::from_iter(["read", "write"])), pattern)
        }
        ("Read", Some(pattern)) => on(value("read"), pattern),
        ("WebFetch", Some(domain)) => Ok(vec![(
            "host",
            value(domain.strip_prefix("domain:").ok_or("it names no `domain:`")?),
        )]),
        (_, Some(_)) => Err("the policy has no condition on this tool's arguments"),
        ("Edit", None) => Ok(vec![("effect", value("write"))]),
        (tool, None) if tool.contains(['(', ')', ' ']) => {
            Err("it is not `Tool` or `Tool(pattern)`")
        }
        (tool, None) => Ok(vec![("tool", value(tool))]),
    }
}

fn path(pattern: &str, scope: Scope) -> Result<String, &'static str> {
    let relative = pattern.trim_start_matches("./");
    Ok(match pattern.strip_prefix('/') {
        Some(absolute) if absolute.starts_with('/') => absolute.to_owned(),
        Some(rest) if scope == Scope::User => format!("~/.claude/{rest}"),
        _ if pattern.starts_with('!') => {
            return Err("it lifts part of another rule: write an exception");
        }
        // To Claude Code, `name/**` is that folder at any depth.
        None if relative.strip_suffix("/**").is_some_and(|name| !name.contains(['/', '~'])) => {
            format!("**/{relative}")
        }
        _ => relative.to_owned(),
    })
}

/// The policy with those of the rules that it lacks.
pub fn added_to<'a>(policy: &str, rules: impl IntoIterator<Item = &'a Imported>) -> String {
    let add = |text: String, it: &Imported| match text.contains(&it.id) {
        true => text,
        false if policy.contains("\r\n") => text + &it.table.replace('\n', "\r\n"),
        false => text + &it.table,
    };
    rules.into_iter().fold(policy.to_owned(), add)
}
