//! What `init` puts on a machine, and how `uninstall` takes it out again.
//!
//! [`layers`] says what each host's files should hold, as edits. A [`Plan`] works out the new text
//! of every file before it writes any, and keeps a receipt for each.

pub mod change;
pub mod doctor;
pub mod document;
pub mod edit;
mod grill;
pub mod health;
pub mod hook;
pub mod host_rules;
pub mod installed;
pub mod introduction;
pub mod keys;
pub mod layers;
pub mod obstacles;
mod paths;
pub mod phone;
mod plan;
pub mod receipt;
pub mod report;
pub mod scan;
pub mod scripts;
pub mod signers;
pub mod starter;
pub mod takeover;

pub use paths::short;
pub use plan::{Plan, Wanted};
