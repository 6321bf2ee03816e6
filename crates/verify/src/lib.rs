//! Checks a branch, however its commits were made, against the base's policy and the signed decisions.

mod candidate;
mod checks;
mod code_gate;
mod decisions;
mod git;
pub mod github;
mod project;
mod report;
pub mod review;
mod tree;
mod versions;

use anyhow::Result;
use vetogate_sys::System;

pub use candidate::MergeCandidate;
pub use code_gate::{CodeSubmission, UnsignedDiff};
pub use git::GitRepo;
use project::ProjectUnderTest;
pub use project::{VerifyOptions, sources_in};
pub use report::{CheckResult, VerifyReport};
pub use tree::{TreeChange, TreeEntry, folder_at};

pub fn verify(
    system: &System,
    candidate: &MergeCandidate,
    options: &VerifyOptions,
) -> Result<VerifyReport> {
    let (mut findings, mut changed) = (Vec::new(), 0);
    for root in candidate.projects() {
        let project = ProjectUnderTest::open(system, candidate, root, options)?;
        changed += project.changes.len();
        for &(check, run) in checks::ALL {
            findings.extend(run(&project)?.into_iter().map(|found| CheckResult { check, ..found }));
        }
    }
    let passed = findings.iter().all(|finding| finding.passed);
    Ok(VerifyReport { version: 1, passed, branch: candidate.branch.clone(), changed, findings })
}
