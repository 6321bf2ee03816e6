//! The `github` section, compiled.

use serde::{Deserialize, Serialize};

/// Names come from the policy and never from a git remote, which an agent can change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub repository: Option<String>,
    pub decisions: Option<String>,
    /// In lower case, as logins are compared.
    pub reviewers: Vec<String>,
    pub(crate) api: Option<String>,
}
