//! Whether a rule or an exception of a policy file applies.

pub(crate) mod branch;
pub(crate) mod command;
mod conditions;
pub(crate) mod path;
pub(crate) mod scripts;
pub(crate) mod zones;

pub(crate) use conditions::{
    FILE_EFFECTS, FileAccess, RuleSubject, effect_names, rule_holds, tool_fits, unmet_conditions,
};
