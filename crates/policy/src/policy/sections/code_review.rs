//! The `code_review` section, compiled.

use serde::{Deserialize, Serialize};

/// What proves the review.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Reviewed {
    /// An approval of the code's pull request, or a signature.
    Github,
    /// A signature on the diff.
    #[default]
    Signed,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub(crate) paths: Vec<String>,
    pub(crate) tier: Reviewed,
}
