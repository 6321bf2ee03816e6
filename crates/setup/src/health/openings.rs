//! Every exception, override and scoped approval in force, with its reason and its age.

use anyhow::Result;
use jiff::Timestamp;
use vetogate_authority::decisions::{PlanRequirements, RecordStore};
use vetogate_authority::{Authority, ProjectPolicy};
use vetogate_policy::{Kind, Policy, Scope};
use vetogate_requests::terms;
use vetogate_sign::Cover;
use vetogate_sys::POLICY_FILE;
use vetogate_verify::GitRepo;

use crate::report::Opening;
use crate::scan;
use crate::subject::Subject;

/// Oldest first. `known` is what the last run listed.
pub fn list(
    subject: &Subject,
    policy: &Policy,
    scanned: Option<&scan::Report>,
    known: &[Opening],
) -> Result<Vec<Opening>> {
    let now = subject.system.now();
    // Nothing dates an exception, so it is as old as its reason is in git, or else in these reports.
    let written = |kind: &str, what: String, reason: &str, file: Option<&str>| {
        let same = known.iter().find(|it| it.what == what && it.reason.as_deref() == Some(reason));
        let since = same.map(|it| it.since).or_else(|| committed(subject, reason, file?));
        Opening {
            kind: kind.to_owned(),
            what,
            reason: Some(reason.to_owned()),
            since: since.unwrap_or(now),
        }
    };
    let mut all = Vec::new();
    for (what, why, scope) in policy.live_exceptions(now) {
        all.push(written("exception", what, why, (scope == Scope::Project).then_some(POLICY_FILE)));
    }
    for found in scanned.iter().flat_map(|report| &report.exceptions) {
        let what = format!("`{}` in {}", found.item.rule, found.file);
        all.push(written("script exception", what, &found.item.reason, Some(&found.file)));
    }
    if let Some(project) = &subject.project {
        all.extend(overrides(subject, project, now)?);
        all.extend(scopes(subject, project)?);
    }
    all.sort_by_key(|opening| opening.since);
    Ok(all)
}

/// What git prints in the project, if that is a repository.
pub fn git(subject: &Subject, arguments: &[&str]) -> Option<String> {
    let folder = subject.root.as_deref()?;
    folder.ancestors().find(|top| top.join(".git").exists())?;
    let (repo, within) = GitRepo::holding(&subject.system, folder).ok()?;
    repo.text(&[&["-C", &within], arguments].concat()).ok()
}

/// When a commit first put the text in the file.
fn committed(subject: &Subject, text: &str, file: &str) -> Option<Timestamp> {
    let search = format!("-S{text}");
    let times = git(subject, &["log", "--no-textconv", "--format=%at", &search, "--", file])?;
    Timestamp::from_second(times.lines().next_back()?.parse().ok()?).ok()
}

fn overrides(subject: &Subject, project: &ProjectPolicy, now: Timestamp) -> Result<Vec<Opening>> {
    let Some(root) = &project.root else { return Ok(Vec::new()) };
    let all = RecordStore::of(&subject.system, &project.policy, root).read()?;
    let requirements = PlanRequirements::of(&project.policy, &project.name, now);
    let overrides = all.records().iter().filter(|record| record.kind() == Kind::Override);
    let standing = overrides.filter_map(|record| {
        let until = all.standing(record, &requirements).ok()?.expires;
        Some(Opening {
            kind: "override".to_owned(),
            what: format!("{}, until {until:.0}", record.shown.consequence),
            reason: record.section("Reason").map(str::to_owned).or(record.claim().reason.clone()),
            since: record.made(),
        })
    });
    Ok(standing.collect())
}

fn scopes(subject: &Subject, project: &ProjectPolicy) -> Result<Vec<Opening>> {
    let in_force = Authority::of(&subject.system, project)?.in_force()?.into_iter();
    let scopes = in_force
        .filter(|it| it.decision.grant().is_some_and(|it| matches!(it.covers, Cover::Scopes(_))));
    let openings = scopes.map(|scope| Opening {
        kind: "scoped approval".to_owned(),
        what: terms(&scope.decision),
        reason: scope.decision.reason,
        since: scope.made,
    });
    Ok(openings.collect())
}
