//! The `check` section, compiled.

mod table;

pub use table::Check;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub(crate) outside_links: bool,
    pub(crate) budgets: BTreeMap<Check, u64>,
    pub(crate) commands: Vec<String>,
    pub(crate) exceptions: Vec<CheckException>,
}

/// An empty list is no condition.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckException {
    pub check: Check,
    pub paths: Vec<String>,
    pub addresses: Vec<String>,
    pub why: String,
}
