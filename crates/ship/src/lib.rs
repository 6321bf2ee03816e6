//! From a draft to a release: review rules, site checks and deploying.

pub mod check;
mod checker;
mod medium;
pub mod private;
pub mod publish;
pub mod release;
pub mod review;
pub mod sanitize;
mod source_map;

pub use medium::Medium;
