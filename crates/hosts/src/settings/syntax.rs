//! The syntaxes of settings files, and rewriting such a file with its layout kept.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use vetogate_text::without_bom;

use super::minimal::with_line_ends_of;
use super::{json, toml};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SettingsSyntax {
    Json,
    /// Trailing commas are still an error.
    JsonWithComments,
    Toml,
}

impl SettingsSyntax {
    /// An empty file has no settings.
    pub fn parse(self, text: &str) -> Result<Value> {
        let text = without_bom(text);
        let settings = match self {
            Self::Toml => ::toml::from_str(text)?,
            _ => json::parse(text, self == Self::JsonWithComments)?,
        };
        ensure!(settings.is_object(), "it does not hold a JSON object");
        Ok(settings)
    }

    /// `text`, changed as little as possible so that it holds `settings`.
    pub fn rewrite(self, text: &str, settings: &Value) -> Result<String> {
        let before = self.parse(text)?;
        if before == *settings {
            return Ok(text.to_owned());
        }
        // Some hosts cannot read JSON that starts with a byte-order mark, so none is written.
        let rewritten = match self {
            Self::Toml => {
                with_line_ends_of(text, &toml::rewrite(without_bom(text), &before, settings)?)
            }
            _ => json::rewrite(without_bom(text), &before, settings)?,
        };
        ensure!(self.parse(&rewritten)? == *settings, "a key appears twice in it");
        Ok(rewritten)
    }
}
