//! The `decisions` section, compiled.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Ordered by how much it takes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// A complete plan for this branch exists. This proves no person.
    File,
    /// The plan is committed and clean. This proves no person.
    Commit,
    /// The plan's pull request is approved.
    Github,
    /// A signer has signed the plan.
    #[default]
    Signed,
}

impl fmt::Display for Tier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub(crate) path: Option<String>,
    pub(crate) tier: Option<Tier>,
    pub(crate) lasts: Option<Duration>,
    pub(crate) agent_emails: Vec<String>,
}
