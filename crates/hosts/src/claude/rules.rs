//! Claude Code's permission rules: lists of `Tool` or `Tool(pattern)` in its settings.

use anyhow::Result;
use serde_json::Value;
use vetogate_policy::Verdict;

use super::locations::LOCATIONS;
use super::protocol::EVENTS;
use super::{export, import, lint};
use crate::rules::{HostRule, MAX_RULES, PermissionRules, RuleFiles, RulesSource, SHELL};
use crate::settings::SettingsSyntax;

pub(super) const RULES: PermissionRules = PermissionRules {
    files: RuleFiles::Settings(LOCATIONS.settings),
    read,
    export: export::add,
    importer: Some(import::IMPORTER),
    unloaded: |_, _, _| None,
    file_flaws: |_| Vec::new(),
    rule_flaw: lint::flaw,
    evasion: |command| format!("sh -c '{command}'"),
    is_evasion_sure: false,
    blocking_events: &[EVENTS.before_tool, "UserPromptSubmit"],
    heeds_on_failure: true,
    heeds_denial_on_failure: true,
};

fn read(source: &RulesSource) -> Result<Vec<HostRule>> {
    let settings = SettingsSyntax::Json.parse(&source.text)?;
    let permissions = source.find("\"permissions\"", 0).unwrap_or(0);
    let mut rules = Vec::new();
    for (key, verdict) in [("deny", Verdict::Deny), ("ask", Verdict::Ask), ("allow", Verdict::Pass)]
    {
        let list = settings.pointer(&format!("/permissions/{key}")).and_then(Value::as_array);
        let mut offset = source.find(&format!("\"{key}\""), permissions).unwrap_or(0);
        for item in list.into_iter().flatten().take(MAX_RULES + 1) {
            let Some(text) = item.as_str() else { continue };
            offset = source.find(&item.to_string(), offset + 1).unwrap_or(offset);
            let (tool, pattern) = parts(text);
            rules.push(source.rule(offset, text, verdict, &tool, pattern));
        }
    }
    Ok(rules)
}

/// `Tool` or `Tool(pattern)`. Anything else is kept whole, as a name that no tool has.
fn parts(rule: &str) -> (String, Option<String>) {
    match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some((tool, "" | "*")) => (tool.to_owned(), None),
        Some((SHELL, command)) => {
            let modern = command.strip_suffix(":*").map(|start| format!("{start} *"));
            (SHELL.to_owned(), modern.or(Some(command.to_owned())))
        }
        Some((tool, pattern)) => (tool.to_owned(), Some(pattern.to_owned())),
        // A server's name stands for all of its tools.
        None if rule.starts_with("mcp__")
            && rule.matches("__").count() == 1
            && !rule.ends_with('*') =>
        {
            (format!("{rule}__*"), None)
        }
        None => (rule.to_owned(), None),
    }
}
