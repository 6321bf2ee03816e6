//! The `health` section, compiled.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub suites: BTreeMap<String, String>,
    pub(crate) timeout: Option<Duration>,
    pub credentials: Vec<String>,
    pub jobs: BTreeMap<String, Duration>,
}
