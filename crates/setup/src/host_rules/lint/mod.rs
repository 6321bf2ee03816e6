//! Finds rules and hooks that do less than they seem to, in our policy files and in the hosts'
//! settings.

mod hooks;
mod overlap;
mod policy;
mod spelling;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use vetogate_hosts::Host;
use vetogate_hosts::rules::{BadValue, HostRule, ProjectFolders, RuleFiles, RulesSource};
use vetogate_policy::flaws::Fault;
use vetogate_policy::portable::PortableRule;
use vetogate_policy::{Policy, PolicyScope, mistyped};
use vetogate_sys::{System, files};

use super::reading::within_limit;
use crate::paths::short;

#[derive(Debug, PartialEq, Serialize)]
pub struct LintFinding {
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
    /// What the policy stops here, in the form that can be compared with a host's rules.
    bars: Vec<PortableRule>,
    findings: Vec<LintFinding>,
}

pub fn run(system: &System, project: Option<&Path>, here: &Path) -> Result<Vec<LintFinding>> {
    let mut lint =
        Lint { system, root: project.unwrap_or(here), bars: Vec::new(), findings: Vec::new() };
    let policy: Policy = lint.policy(project)?;
    lint.bars = policy.portable(&PolicyScope::BOTH, system.now()).bars;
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
        let folders = ProjectFolders { home: &self.system.home, root: self.root };
        let (own_rules, mut rules, mut settings) = (host.rules(), Vec::new(), Vec::new());
        let are_in_settings = matches!(own_rules.files, RuleFiles::Settings(_));
        for file in folders.settings_files(host.locations()) {
            let source = RulesSource::read(&file)?;
            let Some(parsed) = self.settings(host, &source) else { continue };
            self.hooks(host, &source, &parsed);
            settings.push(parsed);
            if are_in_settings {
                rules.extend((own_rules.read)(&source)?);
            }
        }
        let (own, user) = (self.root.join(host.folder_name()), host.user_folder(folders.home));
        let is_apart = files::resolved(&own) != files::resolved(&user);
        let places = [Some(&user), is_apart.then_some(&own)].into_iter().flatten();
        for file in places.filter(|_| !are_in_settings).flat_map(|it| own_rules.files.within(it)) {
            let source = RulesSource::read(&file)?;
            if let Some(flaw) = (own_rules.unloaded)(&file, &settings, folders) {
                self.report(flaw.kind, &file, 1, flaw.problem, &flaw.remedy);
                continue;
            }
            match (own_rules.read)(&source) {
                Ok(found) => rules.extend(found),
                Err(error) => self.unreadable(host, &source, &error),
            }
            for (line, flaw) in (own_rules.file_flaws)(&source) {
                self.report(flaw.kind, &file, line, flaw.problem, &flaw.remedy);
            }
        }
        let mut rules = within_limit(rules)?;
        rules.retain(|rule| {
            let Some(flaw) = (own_rules.rule_flaw)(rule, folders) else { return true };
            self.report_rule(flaw.kind, rule, flaw.problem, &flaw.remedy);
            false
        });
        self.overlaps(&rules);
        self.spellings(host, &rules);
        Ok(())
    }

    /// `None` if the file cannot be parsed.
    fn settings(&mut self, host: Host, source: &RulesSource) -> Option<Value> {
        let parsed = host.locations().syntax(&source.path).parse(&source.text);
        let settings = parsed.map_err(|error| self.unreadable(host, source, &error)).ok()?;
        for value in mistyped(host.locations().files, &settings) {
            let next = |from, name: &str| source.find(&format!("\"{name}\""), from).unwrap_or(from);
            let line = source.line_at(value.key.split('.').fold(0, next));
            self.dropped(host, source, line, &value.to_string());
        }
        Some(settings)
    }

    fn unreadable(&mut self, host: Host, source: &RulesSource, error: &anyhow::Error) {
        let (line, cause) = if let Some(toml) = error.downcast_ref::<toml::de::Error>() {
            (source.line_at(toml.span().unwrap_or_default().start), toml.message().to_owned())
        } else {
            let json = error.downcast_ref::<serde_json::Error>().map(serde_json::Error::line);
            let commented = error
                .downcast_ref::<jsonc_parser::errors::ParseError>()
                .map(|it| it.line_display());
            let typed = error.downcast_ref::<BadValue>().map(|it| it.line);
            (json.or(commented).or(typed).unwrap_or(1), error.to_string())
        };
        self.dropped(host, source, line, &cause);
    }

    fn dropped(&mut self, host: Host, source: &RulesSource, line: usize, cause: &str) {
        let problem = format!("{} uses nothing in this file: {cause}.", host.title());
        self.report(
            Fault::DroppedFile,
            &source.path,
            line,
            &problem,
            "Repair it. Until then its rules and hooks are off.",
        );
    }

    fn report(&mut self, kind: Fault, file: &Path, line: usize, problem: &str, remedy: &str) {
        let (file, problem, remedy) = (file.to_owned(), problem.to_owned(), remedy.to_owned());
        self.findings.push(LintFinding { kind, file, line, problem, remedy });
    }

    /// `says` completes a sentence that starts with the rule's name.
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
