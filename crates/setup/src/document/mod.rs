//! Changes to other programs' files that keep their layout, comments and line ends.

pub mod block;
mod json;
mod toml;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use vetogate_text::without_bom;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Syntax {
    Json,
    /// What Gemini CLI reads. Trailing commas are still an error.
    JsonWithComments,
    Toml,
}

impl Syntax {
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
        // Codex and Gemini CLI cannot read JSON that starts with a byte-order mark.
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

fn with_line_ends_of(model: &str, text: &str) -> String {
    if model.contains("\r\n") {
        text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        text.to_owned()
    }
}

/// For each item of `before`, whether it stays; and the items to append, to arrive at `after`.
fn list_changes<'a>(before: &[Value], after: &'a [Value]) -> (Vec<bool>, Vec<&'a Value>) {
    let mut wanted = after.iter().peekable();
    let stays = before.iter().map(|item| wanted.next_if_eq(&item).is_some()).collect();
    (stays, wanted.collect())
}
