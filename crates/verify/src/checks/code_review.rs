//! Each change that takes a second review has had it, in the form in which it would be merged.

use std::cell::LazyCell;

use anyhow::Result;
use vetogate_policy::sections::code_review::Reviewed;

use crate::github::GithubRepo;
use crate::project::ProjectUnderTest;
use crate::report::CheckResult;
use crate::review::Reviews;

const SIGN: &str =
    "Have the finished diff signed (`vetogate submit --gate code`), and commit its record.";
const APPROVE: &str = "Have the pull request approved and run this check again, or have the diff signed (`vetogate submit --gate code`).";

pub fn check(project: &ProjectUnderTest<'_>) -> Result<Vec<CheckResult>> {
    let ProjectUnderTest { policy, candidate, options, .. } = project;
    // What is only staged is not finished.
    let Some(head) = &candidate.head else { return Ok(Vec::new()) };
    let mut due = project.changes.clone();
    due.retain(|change| policy.code_review(change.path).is_some());

    let reviews =
        LazyCell::new(|| Reviews::among(&project.decisions.records, &project.requirements));
    let (mut findings, mut unsigned) = (Vec::new(), Vec::new());
    for (change, sides) in candidate.repo.both_sides(&due)? {
        let path = project.path(change.path);
        match reviews.of(&change, &sides) {
            Some(record) => {
                findings.push(CheckResult::pass(&path, format!("signed in {}", record.name)))
            }
            None if policy.code_review(change.path) == Some(Reviewed::Github) => {
                unsigned.push(path)
            }
            None => findings.push(CheckResult::fail(&path, "nobody has signed this diff", SIGN)),
        }
    }
    if !unsigned.is_empty() {
        // A reviewer on GitHub sees the branch's files, and not the merged ones.
        let tree = candidate.repo.tree(head)?;
        let files: Vec<_> = unsigned.iter().map(|path| (path.clone(), tree.0.get(path))).collect();
        let found =
            GithubRepo::of_code(policy)?.code(&files, options.pull_request, &candidate.branch)?;
        findings.extend(unsigned.iter().map(|path| match &found {
            Ok(how) => CheckResult::pass(path, how),
            Err(why) => CheckResult::fail(path, why, APPROVE),
        }));
    }
    Ok(findings)
}
