//! The version that every stored form carries.

use serde::{Deserialize, Serialize};

/// Written as `1`. Any other number fails to parse, so a newer form is never half understood.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub struct Version;

const CURRENT: u32 = 1;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        CURRENT
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        match number {
            CURRENT => Ok(Self),
            _ => Err(format!("format version {number} is not known here; upgrade Vetogate")),
        }
    }
}
