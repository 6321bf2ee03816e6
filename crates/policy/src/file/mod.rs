//! Reading a policy file.

pub(crate) mod compile;
pub(crate) mod error;
pub(crate) mod form;
pub(crate) mod patterns;
mod tools;

pub(crate) use compile::compile;
pub use error::PolicyError;
pub(crate) use tools::TOOL_RULE_PREFIX;
