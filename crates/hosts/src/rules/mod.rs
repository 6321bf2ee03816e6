//! The hosts' own permission rules, and what reading, checking and translating them is built from.

mod export;
mod rule;
mod source;
mod system;

pub use export::Export;
pub(crate) use export::{as_text, message};
pub use rule::{HostRule, SHELL};
pub(crate) use source::strings;
pub use source::{BadValue, MAX_RULES, ProjectFolders, RulesSource};
pub use system::{Importer, PermissionRules, RuleConditions, RuleFiles, RuleFlaw};
