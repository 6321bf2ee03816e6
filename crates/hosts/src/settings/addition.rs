//! What Vetogate adds to one file.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::block::MarkedBlock;
use super::edit::SettingsEdit;
use super::syntax::SettingsSyntax;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Addition {
    Settings(SettingsSyntax, Vec<SettingsEdit>),
    Block(MarkedBlock),
    /// A whole new file. Once the user has edited it, `init` and `uninstall` leave it alone.
    File(String),
}

impl Addition {
    /// The text with this in it, and the part of this that was new.
    pub fn apply(&self, text: &str) -> Result<(String, Self)> {
        match self {
            Self::Settings(syntax, edits) => {
                let (mut settings, mut new) = (syntax.parse(text)?, Vec::new());
                for edit in edits {
                    // Our hook always counts as added, so that it is removed even if an earlier
                    // record was lost.
                    if edit.apply(&mut settings)? || matches!(edit, SettingsEdit::Hook { .. }) {
                        new.push(edit.clone());
                    }
                }
                Ok((syntax.rewrite(text, &settings)?, Self::Settings(*syntax, new)))
            }
            Self::Block(block) => Ok((block.added_to(text)?, self.clone())),
            Self::File(text) => Ok((text.clone(), self.clone())),
        }
    }

    pub fn has_hook(&self) -> bool {
        matches!(self, Self::Settings(_, edits) if edits.iter().any(|edit| matches!(edit, SettingsEdit::Hook { .. })))
    }
}
