//! Checks that the set-up works. Nothing here logs, files a request or changes a setting.

mod approvals;
mod hook;
mod layers;
mod log;
mod protections;
mod shipping;

use std::thread;

use anyhow::Result;
use vetogate_authority::{EntrySummary, LogAudit, Pause, Registry, Sources};
use vetogate_hosts::Host;
use vetogate_policy::compare;
use vetogate_text::counted;

use crate::checked_folder::CheckedFolder;
use crate::installed::Installed;
use crate::report::{CheckState, HealthCheck};

/// Every check that applies. Those that start programs or read the whole log run side by side.
pub fn examine(checked: &CheckedFolder) -> Vec<HealthCheck> {
    examine_with(checked, |_| {}).0
}

/// The same for a caller that needs the log too, which is then read only once: `visit` is shown
/// each entry of this project. Also returns the audit of the log, if that could be read.
pub(crate) fn examine_with(
    checked: &CheckedFolder,
    visit: impl FnMut(&EntrySummary<'_>) + Send,
) -> (Vec<HealthCheck>, Option<LogAudit>) {
    let installed = match Installed::load(&checked.system) {
        Ok(installed) => installed,
        Err(error) => return (or_failure("setup", Err(error)), None),
    };
    let installed = &installed;
    thread::scope(|scope| {
        let hooks = Host::ALL.map(|it| scope.spawn(move || hook::check(checked, installed, it)));
        let log = scope.spawn(|| log::check(checked, visit));
        let approvals = scope.spawn(|| or_failure("approvals", approvals::check(checked)));
        let mut checks = or_failure("policy", policy(checked));
        let protections = or_failure("policy", protections::check(checked));
        let hooks = hooks.into_iter().flat_map(joined).collect::<Vec<_>>();
        let has_hook = hooks.iter().any(|check| check.state != CheckState::Advice);
        checks.extend(hooks);
        if !has_hook && checked.project.is_some() {
            let what = "A policy is accepted, and no agent client is set up to call the hook.";
            checks.push(HealthCheck::fail("hook", what, "Run `vetogate init`."));
        }
        checks.extend(layers::check(checked, installed));
        checks.extend(protections);
        checks.extend(shipping::check(checked));
        checks.extend(joined(approvals));
        let mut audit = None;
        let log = joined(log).map(|(checks, found)| {
            audit = Some(found);
            checks
        });
        checks.extend(or_failure("log", log));
        (checks, audit)
    })
}

fn joined<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Turns an error into a failed check, so that the other checks still run.
pub fn or_failure(topic: &str, checks: Result<Vec<HealthCheck>>) -> Vec<HealthCheck> {
    checks.unwrap_or_else(|error| {
        let what = format!("This cannot be checked: {error:#}.");
        vec![HealthCheck::fail(topic, what, "Put that right, and run this again.")]
    })
}

fn policy(checked: &CheckedFolder) -> Result<Vec<HealthCheck>> {
    const TOPIC: &str = "policy";
    let CheckedFolder { system, root, project, .. } = checked;
    if Registry::is_missing(system) {
        let what = format!(
            "Agents can only read, since the list of guarded projects is gone from {}.",
            system.state.registry().display()
        );
        let remedy = "Put it back, or run `vetogate policy accept` in each project.";
        return Ok(vec![HealthCheck::fail(TOPIC, what, remedy)]);
    }
    if !checked.is_guarded() {
        let what = "No policy guards this folder, so the hook is silent here.";
        return Ok(vec![HealthCheck::advice(TOPIC, what, "Run `vetogate init` in a project.")]);
    }
    let files = Sources::read(system, root.as_deref());
    let written = files.and_then(|files| files.compile(system, root.as_deref()));
    let accept = "Look it over with `vetogate policy accept`.";
    let check = match (written, project.as_ref().filter(|it| it.root == *root)) {
        (Err(broken), _) => {
            let what = format!("Agents can only read, since the policy is broken: {broken}.");
            HealthCheck::fail(TOPIC, what, "Repair that line.")
        }
        (Ok(_), None) => HealthCheck::advice(
            TOPIC,
            "Nobody has accepted this policy, so it only adds stops.",
            accept,
        ),
        (Ok(written), Some(project)) if written.policy == project.policy => {
            HealthCheck::ok(TOPIC, "The files say what was accepted.")
        }
        (Ok(written), Some(project)) => {
            let what = match compare(&project.policy, &written.policy).loosens.len() {
                0 => "The files differ from the accepted policy, and loosen nothing.".to_owned(),
                loosens => format!(
                    "The files differ from the accepted policy, by {}.",
                    counted(loosens, "loosening")
                ),
            };
            HealthCheck::advice(TOPIC, what, accept)
        }
    };
    let paused = Pause::is_on(system).then(|| {
        HealthCheck::advice(TOPIC, "All agents are paused.", "`vetogate resume` ends that.")
    });
    Ok([check].into_iter().chain(paused).collect())
}
