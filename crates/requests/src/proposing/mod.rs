//! The asker's side of `vetogate propose`: an edit to an authority file, or a command to run later.

mod command;
mod edit;
mod error;

pub use edit::{ProposalFields, read_proposal};
pub use error::ProposeError;
