//! The `preset` section, compiled.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// The built-in rules alone.
    #[default]
    Code,
    /// Agents write only to output/ and proposals/, and never publish, send or read a secret.
    Content,
    /// Unknown programs, every MCP call and every write ask.
    Strict,
}

impl fmt::Display for Preset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Code => "code",
            Self::Content => "content",
            Self::Strict => "strict",
        })
    }
}

pub type Section = Preset;
