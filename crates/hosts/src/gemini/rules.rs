//! Gemini CLI's permission rules: `[[rule]]` tables in its policy files.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;
use vetogate_policy::Verdict;
use vetogate_policy::flaws::Fault;

use super::export;
use super::locations::LOCATIONS;
use super::protocol::EVENTS;
use super::tools::TOOLS;
use crate::rules::{
    BadValue, HostRule, PermissionRules, ProjectFolders, RuleFiles, RuleFlaw, RulesSource, SHELL,
    strings,
};

pub(super) const RULES: PermissionRules = PermissionRules {
    files: RuleFiles::Folder { name: "policies", extension: "toml" },
    read,
    export: export::add,
    importer: None,
    unloaded,
    file_flaws: anchored_regexes,
    rule_flaw: |_, _| None,
    evasion: |command| format!("/usr/bin/{command}"),
    is_evasion_sure: false,
    blocking_events: &[EVENTS.before_tool],
    heeds_on_failure: false,
    heeds_denial_on_failure: true,
};

fn read(source: &RulesSource) -> Result<Vec<HostRule>> {
    #[derive(Deserialize)]
    struct File {
        #[serde(default)]
        rule: Vec<Spanned<toml::Table>>,
    }
    const PLAIN: [&str; 5] = ["toolName", "commandPrefix", "decision", "priority", "denyMessage"];
    let mut rules = Vec::new();
    for table in toml::from_str::<File>(&source.text)?.rule {
        let (offset, table) = (table.span().start, table.into_inner());
        let wrong = |what: &str| BadValue { line: source.line_at(offset), what: what.to_owned() };
        let verdict = match table.get("decision").and_then(toml::Value::as_str) {
            Some("allow") => Verdict::Pass,
            Some("ask_user") => Verdict::Ask,
            Some("deny") => Verdict::Deny,
            _ => {
                return Err(wrong("`decision` must be \"allow\", \"ask_user\" or \"deny\"").into());
            }
        };
        let rank = table.get("priority").and_then(toml::Value::as_integer);
        let rank = rank
            .filter(|it| (0..=999).contains(it))
            .ok_or_else(|| wrong("`priority` must be a number from 0 to 999"))?;
        let conditional = table.keys().any(|key| !PLAIN.contains(&key.as_str()));
        let prefixes = strings(table.get("commandPrefix"));
        let mut own: Vec<_> =
            prefixes.iter().map(|it| source.prefix(offset, it, verdict)).collect();
        for tool in strings(table.get("toolName")).into_iter().filter(|_| prefixes.is_empty()) {
            own.push(source.rule(
                offset,
                tool,
                verdict,
                if tool == TOOLS.shell { SHELL } else { tool },
                None,
            ));
        }
        rules.extend(own.into_iter().map(|it| HostRule {
            rank,
            conditional: conditional || it.conditional,
            ..it
        }));
    }
    Ok(rules)
}

fn unloaded(file: &Path, settings: &[Value], folders: ProjectFolders<'_>) -> Option<RuleFlaw> {
    let lists = settings.iter().filter_map(|it| it.get(export::PATHS)?.as_array());
    let named = lists.flatten().filter_map(Value::as_str).map(|path| folders.root.join(path));
    let mut loaded = named.chain([LOCATIONS.user_folder(folders.home)]);
    (!loaded.any(|it| file.starts_with(it))).then(|| RuleFlaw {
        kind: Fault::NoEffect,
        problem: "Gemini CLI does not load a project's policy folder.",
        remedy: "Move it to ~/.gemini/policies, or list both it and that folder under `policyPaths` in .gemini/settings.json.".to_owned(),
    })
}

fn anchored_regexes(source: &RulesSource) -> Vec<(usize, RuleFlaw)> {
    let is_anchored = |line: &str| {
        line.split_once('=').is_some_and(|(key, text)| {
            key.trim() == "commandRegex"
                && text.trim_start().trim_start_matches(['"', '\'']).starts_with('^')
        })
    };
    let flaw = || RuleFlaw {
        kind: Fault::MatchesNothing,
        problem: "A `commandRegex` is tried inside the JSON of the arguments, where `^` never holds.",
        remedy: "Remove the `^`: it starts at the command anyway.".to_owned(),
    };
    let lines = (1..).zip(source.text.lines()).filter(|(_, line)| is_anchored(line));
    lines.map(|(number, _)| (number, flaw())).collect()
}
