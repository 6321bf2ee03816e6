//! Drafting rules, exceptions and proposals from what has happened.

mod approvals;
pub mod incident;
mod log;
mod reasons;

use serde::Serialize;
use vetogate_authority::proposal::Proposal;

pub use log::from_log;

use crate::exceptions::{command_in, table};

#[derive(Default)]
pub struct Lessons {
    pub drafts: Vec<Suggestion>,
    /// A sentence for each call that was approved often and still gets no draft.
    pub left_out: Vec<String>,
}

#[derive(Serialize)]
pub struct Suggestion {
    pub name: String,
    /// What it was learnt from, as a sentence.
    pub because: String,
    #[serde(flatten)]
    pub change: SuggestedChange,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SuggestedChange {
    /// Tables for the end of the policy file.
    Policy(String),
    #[serde(serialize_with = "as_page")]
    Proposal(Proposal),
    /// Why nothing could be drafted.
    Advice(&'static str),
}

fn as_page<S: serde::Serializer>(proposal: &Proposal, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&proposal.page())
}

/// A few words that can stand as an id or a key.
fn slug(text: &str) -> String {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    match words.take(5).collect::<Vec<_>>().join("-").to_lowercase() {
        slug if slug.is_empty() => format!("{:.6}", vetogate_sys::digest(text)),
        slug => format!("{slug:.48}"),
    }
}

/// Words as a command pattern, unless one could match more than itself.
fn pattern(words: &[String]) -> Option<String> {
    let is_exact = |word: &String| vetogate_effects::word::is_known(word) && !word.contains('*');
    words.iter().all(is_exact).then(|| shlex::try_join(words.iter().map(String::as_str)).ok())?
}
