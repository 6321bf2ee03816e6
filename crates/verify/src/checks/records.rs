//! No record was rewritten, and each new one is as its signer signed it.

use anyhow::Result;
use vetogate_authority::decisions::{SIGNATURE, signature_of};
use vetogate_text::plain;

use crate::git::GitRepo;
use crate::project::ProjectUnderTest;
use crate::report::CheckResult;
use crate::tree::TreeChange;

const RESTORE: &str = "Restore it. Decisions only grow: revoke or supersede one instead.";
const REMOVE: &str = "Restore it as it was signed, or take it out of the branch.";

pub fn check(project: &ProjectUnderTest<'_>) -> Result<Vec<CheckResult>> {
    let ProjectUnderTest { candidate, decisions, versions, .. } = project;
    let (repo, before, after) = decisions.sides(candidate);
    let is_settled = |name: &str| before.0.contains_key(&format!("{}{name}", decisions.folder));
    let shown = |name: &str| match decisions.own {
        Some(_) => format!("{}/{name}", project.policy.decisions().path),
        None => format!("{}{name}", decisions.folder),
    };

    // In a separate repository a plan's page may change while it is a draft. So the page is checked
    // against its signature, and not against its first version.
    let is_page = |name: &str| signature_of(name).is_some_and(|signature| is_settled(&signature));
    let is_record = |name: &str| {
        name.ends_with(SIGNATURE)
            || (decisions.own.is_none() && is_page(name))
            || (decisions.own.is_some() && name.starts_with("policy/"))
    };
    let mut changes = before.changes(after, &decisions.folder);
    changes.retain(|change| is_record(change.path));
    let mut findings = rewritten(repo, &changes, shown)?;

    let mut changes = candidate.base.changes(&candidate.merged, "");
    changes.retain(|change| versions.is_kept_in(change.path));
    findings.extend(rewritten(&candidate.repo, &changes, str::to_owned)?);

    let is_new = |name: &str| !is_settled(&format!("{name}{SIGNATURE}"));
    for record in decisions.records.records() {
        let fault = match decisions.own {
            Some(_) if project.requirements.concerns(record) && !record.is_intact => {
                Some(("was edited after it was signed".to_owned(), RESTORE))
            }
            None if is_new(&record.name) && project.requirements.concerns(record) => {
                project.requirements.verify(record).err().map(|why| (why.to_string(), REMOVE))
            }
            _ => None,
        };
        let page = || shown(&format!("{}.md", record.name));
        findings.extend(fault.map(|(what, next)| CheckResult::fail(&page(), what, next)));
    }
    for name in decisions.records.unreadable().iter().filter(|name| is_new(name)) {
        let what = "is damaged, or in a format that this version does not know";
        findings.push(CheckResult::fail(&shown(&format!("{name}{SIGNATURE}")), what, REMOVE));
    }
    Ok(findings)
}

/// Line endings are ignored, since a checkout may convert them.
fn rewritten(
    repo: &GitRepo,
    changes: &[TreeChange<'_>],
    shown: impl Fn(&str) -> String,
) -> Result<Vec<CheckResult>> {
    let changes: Vec<_> = changes.iter().filter(|it| it.before.is_some()).copied().collect();
    let text = |bytes: Option<Vec<u8>>| bytes.map(|it| String::from_utf8(it).map(plain));
    let mut findings = Vec::new();
    for (change, [before, after]) in repo.both_sides(&changes)? {
        if text(before) != text(after) {
            let what = if change.after.is_some() { "was rewritten" } else { "was removed" };
            findings.push(CheckResult::fail(&shown(change.path), what, RESTORE));
        }
    }
    Ok(findings)
}
