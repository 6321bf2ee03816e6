//! The nightly look at all that can decay, and its record.

mod attention;
mod credentials;
pub mod jobs;
mod openings;
mod suites;

use anyhow::{Context, Result};
use vetogate_authority::ProjectPolicy;
use vetogate_policy::{Policy, Scope};
use vetogate_replay::policy_tests;
use vetogate_sys::{Lock, Version};
use vetogate_text::counted;

use crate::doctor::{self, or_failure};
use crate::report::{self, Check, Report, Run};
use crate::subject::Subject;
use crate::{log_heads, scan};
use attention::Attention;

/// Nearly three years of nights.
const MOST_RUNS: usize = 1000;
const MOST_NAMED_FINDINGS: usize = 10;

pub fn last(subject: &Subject) -> Result<Option<Report>> {
    Report::load(&subject.system, subject.root.as_deref())
        .context("the earlier report is damaged; remove it to start its history afresh")
}

/// Runs every check, and stores the report. Suites and all else come from the accepted policy.
pub fn examine(subject: &Subject, starting_suite: &dyn Fn(&str)) -> Result<Report> {
    let (system, root) = (&subject.system, subject.root.as_deref());
    let _one_at_a_time = Lock::take(&report::folder(system, root).join("lock"))?;
    let defaults = Policy::default();
    let policy = subject.project.as_ref().map_or(&defaults, |project| &project.policy);
    let mut attention = Attention::new(system.now());
    let (mut checks, audit) = doctor::examine_with(subject, |entry| attention.see(entry));
    if let Some(audit) = audit.filter(|_| !checks.iter().any(|it| it.topic == "log" && it.fails()))
    {
        kept(&mut checks, "log", log_heads::record(subject, audit));
    }
    checks.extend(or_failure("tests", policy_tests(subject)));
    let scanned = root.map(|root| scan::scan(system, root, &[])).transpose();
    let scanned = kept(&mut checks, "scan", scanned);
    checks.extend(scanned.iter().flat_map(findings));
    checks.extend(or_failure("credentials", credentials::check(subject, policy)));
    checks.extend(or_failure("jobs", jobs::check(subject)));
    checks.extend(suites::check(subject, policy, starting_suite)?);

    let earlier = last(subject);
    // A damaged report is left for a person to look at, and this run is still told.
    let may_save = earlier.is_ok();
    let (known, mut runs) =
        kept(&mut checks, "history", earlier).map(|it| (it.openings, it.runs)).unwrap_or_default();
    let openings = openings::list(subject, policy, scanned.as_ref(), &known);
    let openings = kept(&mut checks, "exceptions", openings);
    let time = system.now();
    runs.push(Run {
        time,
        failures: checks.iter().filter(|check| check.fails()).count(),
        rules: policy.rule_count(),
        pinned_tests: Scope::BOTH.iter().map(|scope| policy.pins(*scope).len()).sum(),
        exceptions: openings.iter().filter(|it| it.kind.ends_with("exception")).count(),
        interruptions_a_day: attention.interruptions_a_day(),
        seconds_to_decide: attention.seconds_to_decide(),
    });
    runs.drain(..runs.len().saturating_sub(MOST_RUNS));
    let name = root.and_then(|root| Some(root.file_name()?.to_string_lossy().into_owned()));
    let project = name.or(subject.project.as_ref().map(ProjectPolicy::title)).unwrap_or_default();
    let passed = !checks.iter().any(Check::fails);
    let mut report = Report { version: Version, project, time, passed, checks, openings, runs };
    if let Some(Err(error)) = may_save.then(|| report.save(system, root)) {
        report.checks.extend(or_failure("history", Err(error.into())));
        report.passed = false;
    }
    Ok(report)
}

/// The value, or else a failed check and nothing: a night's trouble must reach the notification.
fn kept<T: Default>(checks: &mut Vec<Check>, topic: &str, result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        checks.extend(or_failure(topic, Err(error)));
        T::default()
    })
}

fn policy_tests(subject: &Subject) -> Result<Vec<Check>> {
    let report = policy_tests::run(&subject.system, subject.root.as_deref())?;
    if report.passed() {
        return Ok(vec![Check::ok("tests", format!("{}.", report.summary()))]);
    }
    let remedy = "Put the rule back as it was; `vetogate policy test` runs these alone.";
    Ok(report.failures.iter().map(|it| Check::fail("tests", format!("{it}."), remedy)).collect())
}

fn findings(report: &scan::Report) -> Vec<Check> {
    let named = report.findings.iter().take(MOST_NAMED_FINDINGS).map(|found| {
        let (file, it) = (&found.file, &found.item);
        Check::fail("scan", format!("{file}:{} {} [{}].", it.line, it.what, it.rule), &it.remedy)
    });
    let rest = match report.findings.len() {
        0 => {
            Some(Check::ok("scan", format!("No finding in {}.", counted(report.scripts, "script"))))
        }
        1..=MOST_NAMED_FINDINGS => None,
        all => Some(Check::fail(
            "scan",
            format!("There are {all} findings in all."),
            "`vetogate scan` lists them.",
        )),
    };
    named.chain(rest).collect()
}
