//! The `agent` section, compiled.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::policy::Demand;
use crate::table::Table;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum SafeFile {
    /// Never delete a file that the agent did not create.
    Delete,
    /// Stop when a destination exists.
    Overwrite,
    /// A bulk move or delete needs a written list.
    Bulk,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    /// `None` sets no limit.
    pub read: Option<Vec<String>>,
    pub write: Option<Vec<String>>,
    /// The patterns of `read` that name the private tier, with the negations among them.
    pub private: Vec<String>,
    pub starts: Vec<String>,
    pub safe_files: BTreeSet<SafeFile>,
    /// What `ask` and `never` say, as rules with one condition each.
    pub(crate) rules: Table<Demand>,
}

pub type Section = Vec<Manifest>;
