//! Checks a branch, however its commits were made, against the base's policy and the signed decisions.

mod checks;
mod git;
pub mod github;
mod landing;
mod project;
mod report;
pub mod review;
mod shelf;
mod tree;
mod versions;

use anyhow::Result;
use vetogate_sys::System;

pub use git::Repo;
pub use landing::Landing;
use project::Project;
pub use project::{Terms, sources_in};
pub use report::{Finding, Report};
pub use tree::{Change, Entry, folder_at};

pub fn verify(system: &System, landing: &Landing, terms: &Terms) -> Result<Report> {
    let (mut findings, mut changed) = (Vec::new(), 0);
    for root in landing.projects() {
        let project = Project::open(system, landing, root, terms)?;
        changed += project.changes.len();
        for &(check, run) in checks::ALL {
            findings.extend(run(&project)?.into_iter().map(|found| Finding { check, ..found }));
        }
    }
    let passed = findings.iter().all(|finding| finding.passed);
    Ok(Report { version: 1, passed, branch: landing.branch.clone(), changed, findings })
}
