//! Which faults the policy lets through.

use regex::RegexSet;
use serde::Serialize;
use vetogate_policy::Policy;
use vetogate_policy::sections::check::CheckException;
use vetogate_text::gitignore::{Pattern, nearest_match};

use super::{Check, CheckError, SiteFault};

/// An exception of the policy, and how many faults it let through.
#[derive(Debug, Serialize)]
pub struct AppliedException {
    pub check: Check,
    pub why: String,
    pub faults: usize,
}

pub(super) struct Exceptions<'a>(Vec<CompiledException<'a>>);

struct CompiledException<'a> {
    written: &'a CheckException,
    addresses: RegexSet,
}

impl<'a> Exceptions<'a> {
    pub fn of(policy: &'a Policy) -> Result<Self, CheckError> {
        let all: Result<_, _> = policy.check_exceptions().map(CompiledException::new).collect();
        all.map(Self).map_err(|error| CheckError::Preparing(error.to_string()))
    }

    pub fn cover(&self, fault: &SiteFault) -> bool {
        self.0.iter().any(|it| it.covers(fault))
    }

    /// Takes out the faults that are excepted, and counts them.
    pub fn apply(&self, faults: &mut Vec<SiteFault>) -> Vec<AppliedException> {
        let apply = |exception: &CompiledException<'_>| {
            let before = faults.len();
            faults.retain(|fault| !exception.covers(fault));
            let CheckException { check, why, .. } = exception.written;
            AppliedException { check: *check, why: why.clone(), faults: before - faults.len() }
        };
        self.0.iter().map(apply).collect()
    }
}

impl<'a> CompiledException<'a> {
    fn new(written: &'a CheckException) -> Result<Self, regex::Error> {
        let whole = |pattern: &String| format!("^{}$", regex::escape(pattern).replace(r"\*", ".*"));
        let addresses = RegexSet::new(written.addresses.iter().map(whole))?;
        Ok(Self { written, addresses })
    }

    fn covers(&self, fault: &SiteFault) -> bool {
        let CheckException { check, paths, addresses, .. } = self.written;
        let patterns = paths.iter().map(|it| Pattern::new(it));
        let in_paths = || nearest_match(patterns, &fault.file, false) == Some(true);
        let is_listed = || fault.address.as_ref().is_some_and(|it| self.addresses.is_match(it));
        *check == fault.check
            && (paths.is_empty() || in_paths())
            && (addresses.is_empty() || is_listed())
    }
}
