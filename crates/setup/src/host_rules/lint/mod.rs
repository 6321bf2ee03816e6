//! Finds what does less than it seems to, in our policy files and in the hosts' settings.

mod claude;
mod hooks;
mod overlap;
mod policy;
mod spelling;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use vetogate_hosts::Host;
use vetogate_policy::flaws::Fault;
use vetogate_policy::portable::Bar;
use vetogate_policy::{Policy, Scope, mistyped};
use vetogate_sys::{System, files};

use super::reading::{Mistake, Source, rule_files, within_limit};
use super::{HostRule, settings_files};
use crate::layers::syntax;
use crate::paths::short;

#[derive(Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: Fault,
    pub file: PathBuf,
    pub line: usize,
    pub problem: String,
    pub remedy: String,
}

struct Lint<'a> {
    system: &'a System,
    /// The project, or else the current folder.
    root: &'a Path,
    /// What Vetogate stops here, however it is spelled.
    bars: Vec<Bar>,
    findings: Vec<Finding>,
}

pub fn run(system: &System, project: Option<&Path>, here: &Path) -> Result<Vec<Finding>> {
    let mut lint =
        Lint { system, root: project.unwrap_or(here), bars: Vec::new(), findings: Vec::new() };
    let policy: Policy = lint.policy(project)?;
    lint.bars = policy.portable(&Scope::BOTH, system.now()).bars;
    let is_guarded = project.is_some() || policy != Policy::default();
    lint.bars.retain(|bar| bar.hard || is_guarded);
    for host in Host::ALL {
        lint.host(host)
            .with_context(|| format!("cannot check the settings of {}", host.title()))?;
    }
    let mut findings = lint.findings;
    findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    findings.dedup();
    Ok(findings)
}

impl Lint<'_> {
    fn host(&mut self, host: Host) -> Result<()> {
        let (mut rules, mut named) = (Vec::new(), Vec::new());
        for file in settings_files(host, &self.system.home, self.root) {
            let source = Source::read(&file)?;
            let Some(settings) = self.settings(host, &source) else { continue };
            self.hooks(host, &source, &settings);
            if host == Host::Claude {
                rules.extend(source.rules(host)?);
            }
            let paths = settings.get("policyPaths").and_then(Value::as_array).into_iter().flatten();
            named.extend(paths.filter_map(Value::as_str).map(|path| self.root.join(path)));
        }
        let own = self.root.join(host.folder_name());
        let user = host.user_folder(&self.system.home);
        let is_apart = files::resolved(&own) != files::resolved(&user);
        let folders = [Some(&user), is_apart.then_some(&own)].into_iter().flatten();
        for file in folders.filter(|_| host != Host::Claude).flat_map(|it| rule_files(host, it)) {
            let source = Source::read(&file)?;
            if host == Host::Gemini
                && !file.starts_with(&user)
                && !named.iter().any(|it| file.starts_with(it))
            {
                let remedy = "Move it to ~/.gemini/policies, or list both it and that folder under `policyPaths` in .gemini/settings.json.";
                self.report(
                    Fault::NoEffect,
                    &file,
                    1,
                    "Gemini CLI does not load a project's policy folder.",
                    remedy,
                );
                continue;
            }
            match source.rules(host) {
                Ok(found) => rules.extend(found),
                Err(error) => self.unreadable(host, &source, &error),
            }
            if host == Host::Gemini {
                self.anchored_regexes(&source);
            }
        }
        let mut rules = within_limit(rules)?;
        if host == Host::Claude {
            rules.retain(|rule| self.is_sound_for_claude(rule));
        }
        self.overlaps(&rules);
        self.spellings(host, &rules);
        Ok(())
    }

    /// `None` if the file cannot be parsed.
    fn settings(&mut self, host: Host, source: &Source) -> Option<Value> {
        let parsed = syntax(host, &source.path).parse(&source.text);
        let settings = parsed.map_err(|error| self.unreadable(host, source, &error)).ok()?;
        for value in mistyped(vetogate_effects::hosts::CLAUDE, &settings)
            .iter()
            .filter(|_| host == Host::Claude)
        {
            let next = |from, name: &str| source.find(&format!("\"{name}\""), from).unwrap_or(from);
            let line = source.line_at(value.key.split('.').fold(0, next));
            self.dropped(host, source, line, &value.to_string());
        }
        Some(settings)
    }

    fn unreadable(&mut self, host: Host, source: &Source, error: &anyhow::Error) {
        let (line, cause) = if let Some(toml) = error.downcast_ref::<toml::de::Error>() {
            (source.line_at(toml.span().unwrap_or_default().start), toml.message().to_owned())
        } else {
            let json = error.downcast_ref::<serde_json::Error>().map(serde_json::Error::line);
            let commented = error
                .downcast_ref::<jsonc_parser::errors::ParseError>()
                .map(|it| it.line_display());
            let typed = error.downcast_ref::<Mistake>().map(|it| it.line);
            (json.or(commented).or(typed).unwrap_or(1), error.to_string())
        };
        self.dropped(host, source, line, &cause);
    }

    fn dropped(&mut self, host: Host, source: &Source, line: usize, cause: &str) {
        let problem = format!("{} uses nothing in this file: {cause}.", host.title());
        self.report(
            Fault::DroppedFile,
            &source.path,
            line,
            &problem,
            "Repair it. Until then its rules and hooks are off.",
        );
    }

    fn anchored_regexes(&mut self, source: &Source) {
        for (index, line) in source.text.lines().enumerate() {
            let Some((key, text)) = line.split_once('=') else { continue };
            if key.trim() == "commandRegex"
                && text.trim_start().trim_start_matches(['"', '\'']).starts_with('^')
            {
                let problem = "A `commandRegex` is tried inside the JSON of the arguments, where `^` never holds.";
                self.report(
                    Fault::MatchesNothing,
                    &source.path,
                    index + 1,
                    problem,
                    "Remove the `^`: it starts at the command anyway.",
                );
            }
        }
    }

    fn report(&mut self, kind: Fault, file: &Path, line: usize, problem: &str, remedy: &str) {
        let (file, problem, remedy) = (file.to_owned(), problem.to_owned(), remedy.to_owned());
        self.findings.push(Finding { kind, file, line, problem, remedy });
    }

    /// `says` goes on from the rule's name.
    fn report_rule(&mut self, kind: Fault, rule: &HostRule, says: &str, remedy: &str) {
        let problem = format!("The {} rule `{}` {says}.", rule.kind(), rule.text);
        self.report(kind, &rule.file, rule.line, &problem, remedy);
    }

    fn place_of(&self, rule: &HostRule) -> String {
        format!("{}:{}", short(&rule.file, Some(self.root), self.system), rule.line)
    }

    fn is_projects(&self, rule: &HostRule) -> bool {
        rule.file.starts_with(self.root) && self.root != self.system.home
    }
}
