//! The `review` section, compiled.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "limits, such as { min = 100, max = 800 }")]
pub struct Limits {
    pub min: Option<usize>,
    pub max: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DraftKind {
    pub name: String,
    /// Empty for every draft.
    pub paths: Vec<String>,
    pub words: Option<Limits>,
    pub characters: Option<Limits>,
    pub sentence_words: Option<Limits>,
    pub section_words: Option<Limits>,
    pub sections: Vec<(String, Limits)>,
    pub required: Vec<String>,
    /// Each with what to write instead, if the policy says.
    pub banned: Vec<(String, Option<String>)>,
    pub fields: Vec<String>,
    pub numbers_need_source: bool,
    pub merge_tags: Vec<String>,
    pub commands: Vec<String>,
    pub timeout_seconds: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section(pub(crate) Vec<DraftKind>);
