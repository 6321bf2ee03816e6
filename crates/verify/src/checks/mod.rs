//! The checks, one to a file. Each is independent of the others.

mod code_review;
mod pins;
mod policy;
mod records;
mod zones;

use anyhow::Result;

use super::project::ProjectUnderTest;
use super::report::CheckResult;

type CheckFn = fn(&ProjectUnderTest<'_>) -> Result<Vec<CheckResult>>;

/// Each check under the name that reports give it.
pub const ALL: &[(&str, CheckFn)] = &[
    ("policy", policy::check),
    ("pins", pins::check),
    ("records", records::check),
    ("zones", zones::check),
    ("code-review", code_review::check),
];
