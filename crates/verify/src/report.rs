//! What the checks found.

use serde::Serialize;

#[derive(Serialize)]
pub struct VerifyReport {
    pub version: u32,
    pub passed: bool,
    pub branch: String,
    /// How many files the branch changes.
    pub changed: usize,
    pub findings: Vec<CheckResult>,
}

/// One change that needs an approval, and whether it has one.
#[derive(Serialize)]
pub struct CheckResult {
    pub check: &'static str,
    pub passed: bool,
    /// From the top of the repository.
    pub path: String,
    pub what: String,
    /// How to fix a failure.
    pub next: Option<String>,
}

impl CheckResult {
    pub fn pass(path: &str, what: impl Into<String>) -> Self {
        Self { check: "", passed: true, path: path.to_owned(), what: what.into(), next: None }
    }

    pub fn fail(path: &str, what: impl Into<String>, next: &str) -> Self {
        Self { passed: false, next: Some(next.to_owned()), ..Self::pass(path, what) }
    }
}
