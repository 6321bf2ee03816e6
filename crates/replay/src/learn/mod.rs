//! Drafting rules, exceptions and proposals from what has happened.

mod approvals;
pub mod incident;
mod log;
mod reasons;

use serde::Serialize;
use toml_edit::{Item, Table, Value};
use vetogate_authority::proposal::Proposal;
use vetogate_hosts::Host;

pub use log::from_log;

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

/// A table of the policy file. Values are escaped, so none can add a key.
fn table<'a>(header: &str, keys: impl IntoIterator<Item = (&'a str, Value)>) -> String {
    let table = Table::from_iter(keys.into_iter().map(|(key, value)| (key, Item::Value(value))));
    format!("{header}\n{table}")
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

/// The shell command in a log item such as `Bash: git push`.
fn command_in(item: &str) -> Option<&str> {
    let (tool, command) = item.split_once(": ")?;
    let mut all = Host::ALL.iter().map(|host| &host.protocol().tools);
    all.any(|tools| tools.shell == tool || tools.other_shells.contains(&tool)).then_some(command)
}
