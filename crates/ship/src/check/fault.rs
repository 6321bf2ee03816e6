//! One thing that a check found.

use serde::Serialize;

use super::Check;

/// It never holds a secret, a blocked claim or private text, so it may be logged.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SiteFault {
    pub check: Check,
    /// From the site's folder. Empty for a fault of the whole site.
    pub file: String,
    pub line: Option<u32>,
    /// The address at fault, as the file writes it.
    pub address: Option<String>,
    pub problem: String,
    pub remedy: &'static str,
}

impl SiteFault {
    pub(super) fn new(check: Check, file: &str, problem: impl Into<String>) -> Self {
        let (file, problem) = (file.to_owned(), problem.into());
        Self { check, file, line: None, address: None, problem, remedy: check.remedy() }
    }

    pub(super) fn at(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(super) fn about(self, address: &str) -> Self {
        Self { address: Some(address.to_owned()), ..self }
    }

    /// The problem, after the address that has it.
    pub fn message(&self) -> String {
        match &self.address {
            Some(address) => format!("`{address}` {}", self.problem),
            None => self.problem.clone(),
        }
    }
}
