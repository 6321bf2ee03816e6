//! The nightly health check, and its stored report.

mod credentials;
mod exemptions;
mod interruptions;
pub mod jobs;
mod suites;

use anyhow::{Context, Result};
use vetogate_authority::ProjectPolicy;
use vetogate_policy::{Policy, PolicyScope};
use vetogate_replay::policy_tests;
use vetogate_sys::{Lock, Version};
use vetogate_text::counted;

use crate::checked_folder::CheckedFolder;
use crate::doctor::{self, or_failure};
use crate::report::{self, HealthCheck, HealthReport, RunFigures};
use crate::{log_heads, scan};
use interruptions::Interruptions;

/// Nearly three years of nightly runs.
const MOST_RUNS: usize = 1000;
const MOST_NAMED_FINDINGS: usize = 10;

pub fn last(checked: &CheckedFolder) -> Result<Option<HealthReport>> {
    HealthReport::load(&checked.system, checked.root.as_deref())
        .context("the earlier report is damaged; remove it to start its history afresh")
}

/// Runs every check, and stores the report. What it runs comes from the accepted policy.
pub fn examine(checked: &CheckedFolder, starting_suite: &dyn Fn(&str)) -> Result<HealthReport> {
    let (system, root) = (&checked.system, checked.root.as_deref());
    let _one_at_a_time = Lock::take(&report::folder(system, root).join("lock"))?;
    let defaults = Policy::default();
    let policy = checked.project.as_ref().map_or(&defaults, |project| &project.policy);
    let mut interruptions = Interruptions::new(system.now());
    let (mut checks, audit) = doctor::examine_with(checked, |entry| interruptions.see(entry));
    if let Some(audit) = audit.filter(|_| !checks.iter().any(|it| it.topic == "log" && it.fails()))
    {
        or_reported(&mut checks, "log", log_heads::record(checked, audit));
    }
    checks.extend(or_failure("tests", policy_tests(checked)));
    let scanned = root.map(|root| scan::scan(system, root, &[])).transpose();
    let scanned = or_reported(&mut checks, "scan", scanned);
    checks.extend(scanned.iter().flat_map(findings));
    checks.extend(or_failure("credentials", credentials::check(checked, policy)));
    checks.extend(or_failure("jobs", jobs::check(checked)));
    checks.extend(suites::check(checked, policy, starting_suite)?);

    let earlier = last(checked);
    // A damaged report is not overwritten, so that a person can look at it.
    let may_save = earlier.is_ok();
    let (known, mut runs) = or_reported(&mut checks, "history", earlier)
        .map(|it| (it.exemptions, it.runs))
        .unwrap_or_default();
    let exemptions = exemptions::list(checked, policy, scanned.as_ref(), &known);
    let exemptions = or_reported(&mut checks, "exceptions", exemptions);
    let time = system.now();
    runs.push(RunFigures {
        time,
        failures: checks.iter().filter(|check| check.fails()).count(),
        rules: policy.rule_count(),
        pinned_tests: PolicyScope::BOTH.iter().map(|scope| policy.pins(*scope).len()).sum(),
        exceptions: exemptions.iter().filter(|it| it.kind.ends_with("exception")).count(),
        interruptions_a_day: interruptions.interruptions_a_day(),
        seconds_to_decide: interruptions.seconds_to_decide(),
    });
    runs.drain(..runs.len().saturating_sub(MOST_RUNS));
    let name = root.and_then(|root| Some(root.file_name()?.to_string_lossy().into_owned()));
    let project = name.or(checked.project.as_ref().map(ProjectPolicy::title)).unwrap_or_default();
    let passed = !checks.iter().any(HealthCheck::fails);
    let mut report =
        HealthReport { version: Version, project, time, passed, checks, exemptions, runs };
    if let Some(Err(error)) = may_save.then(|| report.save(system, root)) {
        report.checks.extend(or_failure("history", Err(error.into())));
        report.passed = false;
    }
    Ok(report)
}

/// On an error, adds a failed check and returns the default, so that the run goes on to notify.
fn or_reported<T: Default>(checks: &mut Vec<HealthCheck>, topic: &str, result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        checks.extend(or_failure(topic, Err(error)));
        T::default()
    })
}

fn policy_tests(checked: &CheckedFolder) -> Result<Vec<HealthCheck>> {
    let report = policy_tests::run(&checked.system, checked.root.as_deref())?;
    if report.passed() {
        return Ok(vec![HealthCheck::ok("tests", format!("{}.", report.summary()))]);
    }
    let remedy = "Put the rule back as it was; `vetogate policy test` runs these alone.";
    Ok(report
        .failures
        .iter()
        .map(|it| HealthCheck::fail("tests", format!("{it}."), remedy))
        .collect())
}

fn findings(report: &scan::ScanReport) -> Vec<HealthCheck> {
    let named = report.findings.iter().take(MOST_NAMED_FINDINGS).map(|found| {
        let (file, it) = (&found.file, &found.item);
        HealthCheck::fail(
            "scan",
            format!("{file}:{} {} [{}].", it.line, it.what, it.rule),
            &it.remedy,
        )
    });
    let rest = match report.findings.len() {
        0 => Some(HealthCheck::ok(
            "scan",
            format!("No finding in {}.", counted(report.scripts, "script")),
        )),
        1..=MOST_NAMED_FINDINGS => None,
        all => Some(HealthCheck::fail(
            "scan",
            format!("There are {all} findings in all."),
            "`vetogate scan` lists them.",
        )),
    };
    named.chain(rest).collect()
}
