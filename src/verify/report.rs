//! What the checks found.

use anyhow::Result;
use serde::Serialize;
use vetogate_policy::wording::counted;
use vetogate_text::escape;

use crate::terminal::{BAD, DIM, GOOD, paint};

#[derive(Serialize)]
pub struct Report {
    pub version: u32,
    pub passed: bool,
    pub branch: String,
    /// How many files the branch changes.
    pub changed: usize,
    pub findings: Vec<Finding>,
}

/// One thing that needed a person's yes, and whether it has it.
#[derive(Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub passed: bool,
    /// From the top of the repository.
    pub path: String,
    pub what: String,
    /// The way out of a failure.
    pub next: Option<String>,
}

impl Finding {
    pub fn pass(path: &str, what: impl Into<String>) -> Self {
        Self { check: "", passed: true, path: path.to_owned(), what: what.into(), next: None }
    }

    pub fn fail(path: &str, what: impl Into<String>, next: &str) -> Self {
        Self { passed: false, next: Some(next.to_owned()), ..Self::pass(path, what) }
    }
}

impl Report {
    pub fn print(&self) -> Result<()> {
        let (passes, failures): (Vec<_>, Vec<_>) = self.findings.iter().partition(|it| it.passed);
        let line = |it: &Finding| escape(&format!("[{}] {}: {}", it.check, it.path, it.what));
        for finding in passes {
            outln!("{} {}", paint(GOOD, "ok  "), line(finding))?;
        }
        for alike in failures.chunk_by(|one, other| one.next == other.next) {
            for finding in alike {
                outln!("{} {}", paint(BAD, "FAIL"), line(finding))?;
            }
            let next = alike.first().and_then(|it| it.next.as_deref()).unwrap_or_default();
            outln!("     {} {}", paint(DIM, "next:"), escape(next))?;
        }
        let files = counted(self.changed, "changed file");
        let branch = escape(&self.branch);
        Ok(match failures.len() {
            0 => outln!("{} {files} on {branch}.", paint(GOOD, "Verified:")),
            faults => {
                let faults = counted(faults, "fault");
                outln!("{} {faults} in {files} on {branch}.", paint(BAD, "Not verified:"))
            }
        }?)
    }
}
