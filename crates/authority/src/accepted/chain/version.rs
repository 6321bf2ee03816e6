//! One version of a policy, as the text that is signed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vetogate_policy::{Policy, PolicyScope};
use vetogate_sys::{Digest, POLICY_FILE};

/// Texts by file name: `vetogate.toml` and `programs/NAME`.
pub type Files = BTreeMap<String, String>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolicyVersion {
    pub project: String,
    /// Whose files these are. The user's are signed like the project's, and never published.
    pub owner: PolicyScope,
    /// Higher than that of every version that it follows.
    pub number: u32,
    /// The digests of the versions before: several where it joins a fork.
    pub follows: Vec<Digest>,
    /// No earlier signer vouches for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub restarts_trust: bool,
    pub files: Files,
}

impl PolicyVersion {
    pub fn parse(text: &str) -> Result<Self, toml::de::Error> {
        toml::from_str(text)
    }

    pub fn text(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(self)
    }

    /// The project's policy on its own, which is the same on every machine.
    pub fn policy(&self) -> Option<Policy> {
        Policy::parse(None, self.files.get(POLICY_FILE).map(String::as_str)).ok()
    }
}
