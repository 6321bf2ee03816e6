//! Scheduled jobs, which show that they are alive by calling `vetogate beat`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use vetogate_authority::{ProjectPolicy, project_at};
use vetogate_policy::PolicyScope;
use vetogate_sys::files::{load_json, store_json};
use vetogate_sys::{System, Version, digest};
use vetogate_text::duration;

use crate::checked_folder::CheckedFolder;
use crate::report::{HealthCheck, age};

/// A job's run time varies, so it may be late by this fraction of its interval.
const LATENESS: f64 = 0.1;

#[derive(Serialize, Deserialize)]
struct Heartbeat {
    version: Version,
    time: Timestamp,
}

/// The user's own jobs are the same in every project.
fn file(system: &System, project: &ProjectPolicy, scope: PolicyScope, name: &str) -> PathBuf {
    let owner = if scope == PolicyScope::User { "" } else { &project.name };
    system.state.heartbeats().join(digest(format!("{owner}\0{name}")) + ".json")
}

/// Records that a job has run. A scheduler seldom starts in the project, so outside one the job is
/// looked for in every project.
pub fn beat(system: &System, here: &Path, name: &str) -> Result<()> {
    let projects = match project_at(system, here)?.filter(|project| project.root.is_some()) {
        Some(project) => vec![project],
        None => ProjectPolicy::all(system)?,
    };
    let files_in = |scope| {
        let having = projects.iter().filter(|it| it.policy.health(scope).jobs.contains_key(name));
        let mut files: Vec<_> = having.map(|it| file(system, it, scope, name)).collect();
        files.sort();
        files.dedup();
        files
    };
    let (own, projects) = (files_in(PolicyScope::User), files_in(PolicyScope::Project));
    if own.is_empty() && projects.is_empty() {
        bail!(
            "no accepted policy names the job `{name}`: add it under [health.jobs], and run `vetogate policy accept`"
        );
    }
    if projects.len() > 1 {
        bail!(
            "several projects have a job `{name}`: run this in the folder of the one that you mean"
        );
    }
    let beat = Heartbeat { version: Version, time: system.now() };
    Ok(own.iter().chain(&projects).try_for_each(|file| store_json(file, &beat))?)
}

pub fn check(checked: &CheckedFolder) -> Result<Vec<HealthCheck>> {
    const TOPIC: &str = "jobs";
    let mut checks = Vec::new();
    let Some(project) = &checked.project else { return Ok(checks) };
    for scope in PolicyScope::BOTH {
        for (name, every) in &project.policy.health(scope).jobs {
            let beat = load_json::<Heartbeat>(&file(&checked.system, project, scope, name))?;
            let allowed = SignedDuration::try_from(every.mul_f64(1.0 + LATENESS))?;
            let remedy = format!("See that it runs, and that it ends with `vetogate beat {name}`.");
            let Some(Heartbeat { time, .. }) = beat else {
                checks.push(HealthCheck::fail(
                    TOPIC,
                    format!("{name} has never reported."),
                    remedy,
                ));
                continue;
            };
            let what = format!(
                "{name} last ran {} ago; its interval is {}.",
                age(&time),
                duration::in_words(*every)
            );
            checks.push(match checked.system.now().duration_since(time) > allowed {
                true => HealthCheck::fail(TOPIC, what, remedy),
                false => HealthCheck::ok(TOPIC, what),
            });
        }
    }
    Ok(checks)
}
