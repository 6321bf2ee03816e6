//! Finds the rules in each host's files, with their lines.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;
use vetogate_hosts::Host;
use vetogate_policy::Verdict;
use vetogate_sys::files;
use vetogate_text::plain;

use super::rule::{HostRule, SHELL};
use crate::change::read_text;
use crate::document::Syntax;

/// Rules are compared in pairs.
const MAX_RULES: usize = 10_000;
/// How many lists a Codex pattern may nest, and how many commands it may stand for.
const MAX_ALTERNATIVES: usize = 256;
pub const GEMINI_SHELL: &str = "run_shell_command";

/// A file's text, in which places can be named.
pub struct Source {
    pub path: Rc<Path>,
    pub text: String,
    line_ends: Vec<usize>,
}

impl Source {
    pub fn new(path: &Path, text: String) -> Self {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { path: path.into(), text, line_ends }
    }

    /// A missing file reads as an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path, plain(read_text(path)?.unwrap_or_default())))
    }

    pub fn line_at(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }

    /// The first place of `needle` at or after `from`.
    pub fn find(&self, needle: &str, from: usize) -> Option<usize> {
        Some(from + self.text.get(from..)?.find(needle)?)
    }

    /// The first line that holds `needle`, or else the first of all.
    pub fn line_of(&self, needle: &str) -> usize {
        self.line_at(self.find(needle, 0).unwrap_or(0))
    }

    pub fn rules(&self, host: Host) -> Result<Vec<HostRule>> {
        match host {
            Host::Claude => self.claude(),
            Host::Codex => Ok(self.codex()),
            Host::Gemini => self.gemini(),
        }
    }

    fn rule(
        &self,
        offset: usize,
        text: &str,
        verdict: Verdict,
        tool: &str,
        pattern: Option<String>,
    ) -> HostRule {
        HostRule {
            file: self.path.clone(),
            line: self.line_at(offset),
            text: text.to_owned(),
            verdict,
            rank: verdict as i64,
            tool: tool.to_owned(),
            pattern,
            conditional: false,
        }
    }

    fn claude(&self) -> Result<Vec<HostRule>> {
        let settings = Syntax::Json.parse(&self.text)?;
        let permissions = self.find("\"permissions\"", 0).unwrap_or(0);
        let mut rules = Vec::new();
        for (key, verdict) in
            [("deny", Verdict::Deny), ("ask", Verdict::Ask), ("allow", Verdict::Pass)]
        {
            let list = settings.pointer(&format!("/permissions/{key}")).and_then(Value::as_array);
            let mut offset = self.find(&format!("\"{key}\""), permissions).unwrap_or(0);
            for item in list.into_iter().flatten().take(MAX_RULES + 1) {
                let Some(text) = item.as_str() else { continue };
                offset = self.find(&item.to_string(), offset + 1).unwrap_or(offset);
                let (tool, pattern) = claude_parts(text);
                rules.push(self.rule(offset, text, verdict, &tool, pattern));
            }
        }
        Ok(rules)
    }

    /// The files are Starlark. Calls whose arguments are written out are read, and others skipped.
    fn codex(&self) -> Vec<HostRule> {
        const CALL: &str = "prefix_rule(";
        let mut rules = Vec::new();
        let mut calls = self.text.split(CALL);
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
                verdict.zip(argument(&arguments, "pattern").and_then(codex_commands))
            {
                rules.extend(commands.iter().map(|it| self.prefix(offset, it, verdict)));
            }
            offset += CALL.len() + call.len();
            before = call;
        }
        rules
    }

    fn prefix(&self, offset: usize, command: &str, verdict: Verdict) -> HostRule {
        let rule = self.rule(offset, command, verdict, SHELL, Some(format!("{command} *")));
        // In a prefix a star is a star.
        HostRule { conditional: command.contains('*'), ..rule }
    }

    fn gemini(&self) -> Result<Vec<HostRule>> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            rule: Vec<Spanned<toml::Table>>,
        }
        const PLAIN: [&str; 5] =
            ["toolName", "commandPrefix", "decision", "priority", "denyMessage"];
        let mut rules = Vec::new();
        for table in toml::from_str::<File>(&self.text)?.rule {
            let (offset, table) = (table.span().start, table.into_inner());
            let wrong = |what: &str| Mistake { line: self.line_at(offset), what: what.to_owned() };
            let verdict = match table.get("decision").and_then(toml::Value::as_str) {
                Some("allow") => Verdict::Pass,
                Some("ask_user") => Verdict::Ask,
                Some("deny") => Verdict::Deny,
                _ => {
                    return Err(
                        wrong("`decision` must be \"allow\", \"ask_user\" or \"deny\"").into()
                    );
                }
            };
            let rank = table.get("priority").and_then(toml::Value::as_integer);
            let rank = rank
                .filter(|it| (0..=999).contains(it))
                .ok_or_else(|| wrong("`priority` must be a number from 0 to 999"))?;
            let conditional = table.keys().any(|key| !PLAIN.contains(&key.as_str()));
            let prefixes = strings(table.get("commandPrefix"));
            let mut own: Vec<_> =
                prefixes.iter().map(|it| self.prefix(offset, it, verdict)).collect();
            for tool in strings(table.get("toolName")).into_iter().filter(|_| prefixes.is_empty()) {
                own.push(self.rule(
                    offset,
                    tool,
                    verdict,
                    if tool == GEMINI_SHELL { SHELL } else { tool },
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
}

/// A value for which a host drops the file.
#[derive(Debug)]
pub struct Mistake {
    pub line: usize,
    what: String,
}

impl std::fmt::Display for Mistake {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.what)
    }
}

impl std::error::Error for Mistake {}

/// The files in one of a host's folders that can hold rules.
pub fn rule_files(host: Host, folder: &Path) -> Vec<PathBuf> {
    let all_in = |name, extension: &str| {
        let mut found = files::children(&folder.join(name)).unwrap_or_default();
        found.retain(|path| path.is_file() && path.extension().is_some_and(|it| it == extension));
        found.sort();
        found
    };
    match host {
        Host::Claude => ["settings.json", "settings.local.json"].map(|it| folder.join(it)).into(),
        Host::Codex => all_in("rules", "rules"),
        Host::Gemini => all_in("policies", "toml"),
    }
}

pub fn rules_in(host: Host, file: &Path) -> Result<Vec<HostRule>> {
    let rules = Source::read(file)?.rules(host).and_then(within_limit);
    rules.with_context(|| format!("cannot read the rules in {}", file.display()))
}

pub fn within_limit(rules: Vec<HostRule>) -> Result<Vec<HostRule>> {
    ensure!(rules.len() <= MAX_RULES, "there are more than {MAX_RULES} rules");
    Ok(rules)
}

/// `Tool` or `Tool(pattern)`. Anything else is kept whole, as a name that no tool has.
fn claude_parts(rule: &str) -> (String, Option<String>) {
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

/// What follows `name =`.
fn argument<'a>(arguments: &'a str, name: &str) -> Option<&'a str> {
    let mut rests =
        arguments.match_indices(name).filter_map(|(start, _)| arguments.get(start + name.len()..));
    rests.find_map(|rest| Some(rest.trim_start().strip_prefix('=')?.trim_start()))
}

/// A Starlark list of words, or of alternative words, is also a TOML array.
fn codex_commands(text: &str) -> Option<Vec<String>> {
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

fn strings(value: Option<&toml::Value>) -> Vec<&str> {
    match value {
        Some(toml::Value::Array(items)) => items.iter().filter_map(toml::Value::as_str).collect(),
        _ => value.and_then(toml::Value::as_str).into_iter().collect(),
    }
}
