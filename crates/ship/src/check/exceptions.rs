//! Which faults the policy lets through.

use regex::RegexSet;
use vetogate_policy::Policy;
use vetogate_policy::sections::check::Exception;
use vetogate_text::gitignore::{Pattern, nearest_match};

use super::{CheckError, Excepted, Fault};

pub(super) struct Exceptions<'a>(Vec<Compiled<'a>>);

struct Compiled<'a> {
    written: &'a Exception,
    addresses: RegexSet,
}

impl<'a> Exceptions<'a> {
    pub fn of(policy: &'a Policy) -> Result<Self, CheckError> {
        let all: Result<_, _> = policy.check_exceptions().map(Compiled::new).collect();
        all.map(Self).map_err(|error| CheckError::Preparing(error.to_string()))
    }

    pub fn cover(&self, fault: &Fault) -> bool {
        self.0.iter().any(|it| it.covers(fault))
    }

    /// Takes out the faults that are excepted, and counts them.
    pub fn apply(&self, faults: &mut Vec<Fault>) -> Vec<Excepted> {
        let apply = |exception: &Compiled<'_>| {
            let before = faults.len();
            faults.retain(|fault| !exception.covers(fault));
            let Exception { check, why, .. } = exception.written;
            Excepted { check: *check, why: why.clone(), faults: before - faults.len() }
        };
        self.0.iter().map(apply).collect()
    }
}

impl<'a> Compiled<'a> {
    fn new(written: &'a Exception) -> Result<Self, regex::Error> {
        let whole = |pattern: &String| format!("^{}$", regex::escape(pattern).replace(r"\*", ".*"));
        let addresses = RegexSet::new(written.addresses.iter().map(whole))?;
        Ok(Self { written, addresses })
    }

    fn covers(&self, fault: &Fault) -> bool {
        let Exception { check, paths, addresses, .. } = self.written;
        let patterns = paths.iter().map(|it| Pattern::new(it));
        let in_paths = || nearest_match(patterns, &fault.file, false) == Some(true);
        let is_listed = || fault.address.as_ref().is_some_and(|it| self.addresses.is_match(it));
        *check == fault.check
            && (paths.is_empty() || in_paths())
            && (addresses.is_empty() || is_listed())
    }
}
