//! The `produce` section, compiled.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub(crate) commands: Vec<String>,
    pub(crate) hosts: Vec<String>,
    pub(crate) scripts: Vec<String>,
}
