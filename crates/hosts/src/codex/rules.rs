//! Codex's permission rules: calls of `prefix_rule` in files of their own.

use anyhow::Result;
use vetogate_policy::Verdict;

use super::export;
use super::protocol::EVENTS;
use crate::rules::{HostRule, MAX_RULES, PermissionRules, RuleFiles, RulesSource, strings};

/// How many lists a pattern may nest, and how many commands it may stand for.
const MAX_ALTERNATIVES: usize = 256;

pub(super) const RULES: PermissionRules = PermissionRules {
    files: RuleFiles::Folder { name: "rules", extension: "rules" },
    read,
    export: export::add,
    importer: None,
    unloaded: |_, _, _| None,
    file_flaws: |_| Vec::new(),
    rule_flaw: |_, _| None,
    // A command with a redirection is not taken apart, so no prefix matches it.
    evasion: |command| format!("{command} > /dev/null"),
    is_evasion_sure: true,
    blocking_events: &[EVENTS.before_tool, "UserPromptSubmit"],
    heeds_on_failure: true,
    heeds_denial_on_failure: false,
};

/// The files are Starlark. Calls whose arguments are written out are read, and others skipped.
fn read(source: &RulesSource) -> Result<Vec<HostRule>> {
    const CALL: &str = "prefix_rule(";
    let mut rules = Vec::new();
    let mut calls = source.text.split(CALL);
    let mut before = calls.next().unwrap_or_default();
    let mut offset = before.len();
    for call in calls.take(MAX_RULES + 1) {
        let is_comment = before.rsplit('\n').next().is_some_and(|line| line.contains('#'));
        let lines = call.lines().filter(|line| !line.trim_start().starts_with('#'));
        let arguments = lines.collect::<Vec<_>>().join("\n");
        let decision = argument(&arguments, "decision").map(|it| it.split(['"', '\'']).nth(1));
        let verdict = match decision {
            _ if is_comment => None,
            None | Some(Some("allow")) => Some(Verdict::Pass),
            Some(Some("prompt")) => Some(Verdict::Ask),
            Some(Some("forbidden")) => Some(Verdict::Deny),
            Some(_) => None,
        };
        if let Some((verdict, commands)) =
            verdict.zip(argument(&arguments, "pattern").and_then(commands))
        {
            rules.extend(commands.iter().map(|it| source.prefix(offset, it, verdict)));
        }
        offset += CALL.len() + call.len();
        before = call;
    }
    Ok(rules)
}

/// What follows `name =`.
fn argument<'a>(arguments: &'a str, name: &str) -> Option<&'a str> {
    let mut rests =
        arguments.match_indices(name).filter_map(|(start, _)| arguments.get(start + name.len()..));
    rests.find_map(|rest| Some(rest.trim_start().strip_prefix('=')?.trim_start()))
}

/// A Starlark list of words, or of alternative words, is also a TOML array.
fn commands(text: &str) -> Option<Vec<String>> {
    let mut ends = text.match_indices(']').take(MAX_ALTERNATIVES);
    let list = ends.find_map(|(end, _)| text.get(..=end)?.parse::<toml::Value>().ok())?;
    list.as_array()?.iter().try_fold(vec![String::new()], |starts, word| {
        let words = strings(Some(word));
        let longer =
            starts.iter().flat_map(|start| words.iter().map(move |word| format!("{start} {word}")));
        (starts.len() * words.len() <= MAX_ALTERNATIVES)
            .then(|| longer.map(|it| it.trim_start().to_owned()).collect())
    })
}
