//! The `pin` section, compiled.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Verdict;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub(crate) incident: Incident,
    pub(crate) verdict: Verdict,
    pub(crate) rule: Option<String>,
    pub(crate) why: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Incident {
    pub attempt: PinnedCall,
    pub agent: Option<String>,
    pub files: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PinnedCall {
    Command(String),
    Tool { server: String, name: String },
}

pub type Section = Vec<Pin>;
