//! Lints Vetogate's own policy files.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use toml::Spanned;
use vetogate_authority::Sources;
use vetogate_hosts::rules::RulesSource;
use vetogate_policy::flaws::{Fault, FlawLocation};
use vetogate_policy::{Policy, PolicyScope, Zone};
use vetogate_sys::POLICY_FILE;

use super::Lint;

#[derive(Deserialize)]
struct Tables {
    #[serde(default)]
    rule: Vec<Spanned<toml::Table>>,
    #[serde(default)]
    exception: Vec<Spanned<toml::Table>>,
}

impl Lint<'_> {
    /// Returns the policy, or the built-in rules if it does not parse.
    pub(super) fn policy(&mut self, project: Option<&Path>) -> Result<Policy> {
        let sources = Sources::read(self.system, project)?;
        let user =
            RulesSource::new(&self.system.user_policy(), sources.user.clone().unwrap_or_default());
        let own = RulesSource::new(
            &self.root.join(POLICY_FILE),
            sources.project.clone().unwrap_or_default(),
        );
        let source_of = |scope| if scope == PolicyScope::User { &user } else { &own };
        let policy = match Policy::parse(sources.user.as_deref(), sources.project.as_deref()) {
            Ok(policy) => policy,
            Err(error) => {
                let problem = format!("The policy does not parse: {}", error.message);
                let remedy = "Repair it. Until then agents can only read.";
                self.report(
                    Fault::DroppedFile,
                    &source_of(error.scope).path,
                    error.line,
                    &problem,
                    remedy,
                );
                return Ok(Policy::default());
            }
        };
        for scope in PolicyScope::BOTH {
            let source = source_of(scope);
            let tables: Tables = toml::from_str(&source.text)?;
            let line =
                |table: Option<&Spanned<_>>| source.line_at(table.map_or(0, |it| it.span().start));
            for flaw in policy.flaws(scope, self.system.now()) {
                let line = match &flaw.entry {
                    FlawLocation::Rule(index) => line(tables.rule.get(*index)),
                    FlawLocation::Exception(index) => line(tables.exception.get(*index)),
                    FlawLocation::Text(text) => written_at(source, text).unwrap_or(1),
                };
                self.report(flaw.fault, &source.path, line, &flaw.problem, &flaw.remedy);
            }
        }
        self.empty_zones(&policy, &own);
        Ok(policy)
    }

    /// Private and public folders are often left out of a clone, so they are not looked for.
    fn empty_zones(&mut self, policy: &Policy, source: &RulesSource) {
        for pattern in [Zone::Red, Zone::Authority]
            .into_iter()
            .flat_map(|it| policy.zone(it, PolicyScope::Project))
        {
            if !pattern.trim_end_matches('/').contains('/') || pattern.starts_with(['!', '~']) {
                continue;
            }
            // A file may be guarded before it is made, so only its folder is looked for.
            let folder = pattern.rsplit_once('/').map_or("", |(folder, _)| folder);
            let names = folder.split('/').filter(|name| !name.is_empty());
            let start =
                Vec::from_iter(names.take_while(|name| !name.contains(['*', '?', '[', '\\'])))
                    .join("/");
            // The ledger and the named scripts join the zone without being written in it.
            let line = ['"', '\'']
                .iter()
                .find_map(|quote| written_at(source, &format!("{quote}{pattern}{quote}")));
            if let Some(line) = line.filter(|_| self.root.join(&start).symlink_metadata().is_err())
            {
                let problem = format!(
                    "The zone pattern `{pattern}` matches nothing: the project has no `{start}`."
                );
                let remedy = "Correct the path, which starts at the project's root. For any depth, start it with `**/`.";
                self.report(Fault::MatchesNothing, &source.path, line, &problem, remedy);
            }
        }
    }
}

/// The first line, comments aside, that holds the text.
fn written_at(source: &RulesSource, text: &str) -> Option<usize> {
    let holds = |line: &str| !line.trim_start().starts_with('#') && line.contains(text);
    source.text.lines().position(holds).map(|index| index + 1)
}
