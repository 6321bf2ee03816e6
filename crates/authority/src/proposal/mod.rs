//! A proposed change to an authority file: its Markdown form, its edit and its request.

mod edit;
mod page;
mod replay;
mod request;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;

pub use edit::{Edit, Mismatch};
pub use page::Incomplete;
pub use replay::{SignedEdits, signed_change};
pub use request::says_the_same;

/// Where a project keeps its proposals.
pub const FOLDER: &str = "proposals";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposal {
    /// From the project's root.
    pub target: String,
    pub edit: Edit,
    /// The reason, with its source.
    pub why: String,
    pub submitted_by: String,
    pub date: Date,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditAction {
    Add,
    Change,
    Remove,
}

impl FromStr for EditAction {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut all = [Self::Add, Self::Change, Self::Remove].into_iter();
        all.find(|action| action.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| format!("the action is add, change or remove, and not `{name}`"))
    }
}

impl fmt::Display for EditAction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Add => "add",
            Self::Change => "change",
            Self::Remove => "remove",
        })
    }
}
