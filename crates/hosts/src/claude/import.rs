//! Claude Code's deny and ask rules, as conditions that match at least the same calls.

use toml_edit::{Array, Item, value};
use vetogate_policy::{PolicyScope, Verdict};

use crate::rules::{HostRule, Importer, RuleConditions, SHELL};
use crate::settings::SettingsEdit;

/// The tools that take a path in a rule, though Claude Code consults only `Edit`.
pub(super) const WRITERS: [&str; 4] = ["Edit", "Write", "MultiEdit", "NotebookEdit"];

pub(super) const IMPORTER: Importer = Importer {
    conditions,
    removal: |rule| SettingsEdit::take(&["permissions", "ask"], rule),
    edited_path: |rule| rule.pattern.as_deref().filter(|_| rule.tool == "Edit"),
};

fn conditions(rule: &HostRule, scope: PolicyScope) -> Result<RuleConditions, &'static str> {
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

fn path(pattern: &str, scope: PolicyScope) -> Result<String, &'static str> {
    let relative = pattern.trim_start_matches("./");
    Ok(match pattern.strip_prefix('/') {
        Some(absolute) if absolute.starts_with('/') => absolute.to_owned(),
        Some(rest) if scope == PolicyScope::User => format!("~/.claude/{rest}"),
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
