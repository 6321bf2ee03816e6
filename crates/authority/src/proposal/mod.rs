//! A proposed change to an authority file: its Markdown form, its edit and its request.

mod action;
mod edit;
mod page;
mod replay;
mod request;
#[cfg(test)]
mod tests;

use jiff::civil::Date;

pub use action::EditAction;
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
