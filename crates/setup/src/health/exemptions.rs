//! Every exception, override and scoped approval in force, with its reason and its age.

use anyhow::Result;
use jiff::Timestamp;
use vetogate_authority::decisions::{PlanRequirements, RecordStore};
use vetogate_authority::{Authority, ProjectPolicy};
use vetogate_policy::{Kind, Policy, PolicyScope};
use vetogate_requests::terms;
use vetogate_sign::Cover;
use vetogate_sys::POLICY_FILE;
use vetogate_verify::GitRepo;

use crate::checked_folder::CheckedFolder;
use crate::report::Exemption;
use crate::scan;

/// Oldest first. `known` is what the last run listed.
pub fn list(
    checked: &CheckedFolder,
    policy: &Policy,
    scanned: Option<&scan::ScanReport>,
    known: &[Exemption],
) -> Result<Vec<Exemption>> {
    let now = checked.system.now();
    // An exception has no date. It takes the one that an earlier report gave it, or else that of
    // the commit that added its reason.
    let written = |kind: &str, what: String, reason: &str, file: Option<&str>| {
        let same = known.iter().find(|it| it.what == what && it.reason.as_deref() == Some(reason));
        let since = same.map(|it| it.since).or_else(|| committed(checked, reason, file?));
        Exemption {
            kind: kind.to_owned(),
            what,
            reason: Some(reason.to_owned()),
            since: since.unwrap_or(now),
        }
    };
    let mut all = Vec::new();
    for (what, why, scope) in policy.live_exceptions(now) {
        all.push(written(
            "exception",
            what,
            why,
            (scope == PolicyScope::Project).then_some(POLICY_FILE),
        ));
    }
    for found in scanned.iter().flat_map(|report| &report.exceptions) {
        let what = format!("`{}` in {}", found.item.rule, found.file);
        all.push(written("script exception", what, &found.item.reason, Some(&found.file)));
    }
    if let Some(project) = &checked.project {
        all.extend(overrides(checked, project, now)?);
        all.extend(scopes(checked, project)?);
    }
    all.sort_by_key(|exemption| exemption.since);
    Ok(all)
}

/// What git prints in the project, if that is a repository.
pub fn git(checked: &CheckedFolder, arguments: &[&str]) -> Option<String> {
    let folder = checked.root.as_deref()?;
    folder.ancestors().find(|top| top.join(".git").exists())?;
    let (repo, within) = GitRepo::holding(&checked.system, folder).ok()?;
    repo.text(&[&["-C", &within], arguments].concat()).ok()
}

/// When a commit first put the text in the file.
fn committed(checked: &CheckedFolder, text: &str, file: &str) -> Option<Timestamp> {
    let search = format!("-S{text}");
    let times = git(checked, &["log", "--no-textconv", "--format=%at", &search, "--", file])?;
    Timestamp::from_second(times.lines().next_back()?.parse().ok()?).ok()
}

fn overrides(
    checked: &CheckedFolder,
    project: &ProjectPolicy,
    now: Timestamp,
) -> Result<Vec<Exemption>> {
    let Some(root) = &project.root else { return Ok(Vec::new()) };
    let all = RecordStore::of(&checked.system, &project.policy, root).read()?;
    let requirements = PlanRequirements::of(&project.policy, &project.name, now);
    let overrides = all.records().iter().filter(|record| record.kind() == Kind::Override);
    let standing = overrides.filter_map(|record| {
        let until = all.validate(record, &requirements).ok()?.expires;
        Some(Exemption {
            kind: "override".to_owned(),
            what: format!("{}, until {until:.0}", record.shown.consequence),
            reason: record.section("Reason").map(str::to_owned).or(record.claim().reason.clone()),
            since: record.made(),
        })
    });
    Ok(standing.collect())
}

fn scopes(checked: &CheckedFolder, project: &ProjectPolicy) -> Result<Vec<Exemption>> {
    let in_force = Authority::of(&checked.system, project)?.in_force()?.into_iter();
    let scopes = in_force
        .filter(|it| it.decision.grant().is_some_and(|it| matches!(it.covers, Cover::Scopes(_))));
    let exemptions = scopes.map(|scope| Exemption {
        kind: "scoped approval".to_owned(),
        what: terms(&scope.decision),
        reason: scope.decision.reason,
        since: scope.made,
    });
    Ok(exemptions.collect())
}
