//! Reading a policy file.

mod compile;
pub(crate) mod form;
mod tools;

pub(crate) use tools::TOOL_RULE_PREFIX;
