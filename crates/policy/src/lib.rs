//! Turns effects and a policy into a verdict. Does no I/O: the machine is asked through
//! [`vetogate_effects::Facts`].

mod agents;
mod blocked_claims;
mod built_in;
mod changes;
pub mod claims;
mod committed;
mod compare;
mod context;
mod defaults;
mod examples;
mod file;
mod file_kinds;
pub mod flaws;
#[cfg(test)]
mod generated;
mod hit;
mod indirect_loosening;
mod judge;
mod layout;
mod listing;
mod loss;
mod manifests;
mod matching;
mod own_remote;
mod policy;
pub mod portable;
mod restricted;
mod safe_files;
pub mod sections;
mod syntax;
mod table;
mod verdict;

pub use agents::Rights;
pub use built_in::{BuiltIn, Stop};
pub use changes::PolicyChanges;
pub use compare::compare;
pub use context::{Context, OwnPaths};
pub use defaults::mistyped::{Mistyped, mistyped};
pub use defaults::settings::{ONLY_COMMENTS, SettingsChange, dotted, settings_change};
pub use file_kinds::names::is_tool_made_folder;
pub use file_kinds::secrets::may_be_secret;
pub use judge::{judge, judge_with_plans};
pub use layout::is_scratch;
pub use listing::PolicyListing;
pub use policy::{ApprovalSettings, DEFAULT_RED, InboxUse, Policy, PolicyScope, Signer, Zone};
pub use restricted::{judge_broken, judge_paused, only_reads};
pub use safe_files::{Allowance, Breach, BulkList, Scanned, bulk_list};
pub use sections::built_in_rules;
pub use syntax::error::PolicyError;
pub use verdict::{Excepted, Finding, Judgement, Verdict};
pub use vetogate_sign::{Kind, Quorum};
