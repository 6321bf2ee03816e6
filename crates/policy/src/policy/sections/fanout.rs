//! The `fanout` section, compiled.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub(crate) at_once: Option<usize>,
    pub(crate) per_hour: Option<usize>,
    pub(crate) expensive_at_once: Option<usize>,
    pub(crate) expensive_per_hour: Option<usize>,
    pub(crate) expensive: Option<Vec<String>>,
    pub(crate) require_model: bool,
}
