//! The `sandbox` section, compiled.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub offline: bool,
    pub write: Vec<String>,
    pub hide: Vec<String>,
    pub expose: Vec<String>,
}
