//! Running a policy's own tests: the examples of its rules, and its pinned incidents.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use vetogate_authority::{Sources, project_at};
use vetogate_policy::PolicyScope;
use vetogate_sys::System;
use vetogate_text::counted;

#[derive(Serialize)]
pub struct PolicyTestReport {
    pub version: u32,
    pub examples: usize,
    pub pins: usize,
    pub failures: Vec<String>,
}

/// Tests the files as they are now. A pin that they have dropped counts until that is accepted.
pub fn run(system: &System, root: Option<&Path>) -> Result<PolicyTestReport> {
    let sources = Sources::read(system, root)?;
    let both = sources.compile(system, root)?;
    // A project's pins must also hold for a teammate and in CI, without this user's own rules.
    let project =
        Sources::default().with(PolicyScope::Project, &sources.files(PolicyScope::Project));
    let project = project.compile(system, root)?;
    let accepted = project_at(system, root.unwrap_or(&system.config))?;
    let accepted = accepted.filter(|project| project.root.as_deref() == root);

    let mut report = PolicyTestReport {
        version: 1,
        examples: both.policy.example_count(),
        pins: 0,
        failures: both.policy.failed_examples(&both.programs),
    };
    for (scope, judge) in [(PolicyScope::User, &both), (PolicyScope::Project, &project)] {
        let written = both.policy.pins(scope);
        let earlier = accepted.iter().flat_map(|project| project.policy.pins(scope));
        for pin in written.iter().chain(earlier.filter(|pin| !pin.follows_from(written))) {
            report.pins += 1;
            report.failures.extend(pin.failure(&judge.policy, &judge.programs, system.now()));
        }
    }
    Ok(report)
}

impl PolicyTestReport {
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    pub fn summary(&self) -> String {
        let (examples, pins) =
            (counted(self.examples, "example"), counted(self.pins, "pinned incident"));
        match self.failures.len() {
            0 => format!("{examples} and {pins} hold"),
            failed => format!("{} in {examples} and {pins}", counted(failed, "failure")),
        }
    }
}
