//! Reading a policy file.

mod compile;
mod error;
mod form;
mod patterns;
mod tools;

pub(crate) use compile::compile;
pub use error::PolicyError;
pub(crate) use tools::TOOL_RULE_PREFIX;
