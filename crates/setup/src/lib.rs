//! Putting the hook and the other layers in place, checking that they hold, and taking them out.
//!
//! Nothing here prints or asks. A [`Plan`] works out the new text of every file before it writes
//! any, and records what it added to each.

mod change;
pub mod doctor;
pub mod health;
pub mod hook;
pub mod host_rules;
pub mod init;
mod installed;
pub mod introduction;
pub mod keys;
mod layers;
mod log_heads;
mod obstacles;
mod paths;
pub mod phone;
mod plan;
mod receipt;
pub mod report;
pub mod scan;
pub mod scripts;
pub mod signers;
pub mod starter;
mod subject;
pub mod takeover;
pub mod uninstall;

pub use paths::short;
pub use plan::Plan;
pub use subject::Subject;
