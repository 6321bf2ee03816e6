//! The `restore` section, compiled.

use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "restore"))]
#[serde(deny_unknown_fields)]
pub struct Section {
    /// The largest file that a snapshot keeps. One snapshot holds up to four times this, and a
    /// project's store eight times. 256 by default.
    pub(crate) megabytes: Option<NonZeroU16>,
    /// How long a snapshot is kept. 14 by default.
    pub(crate) days: Option<NonZeroU16>,
}
