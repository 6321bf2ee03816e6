//! Turns effects and a policy into a verdict. Does no I/O: the machine is asked through
//! [`vetogate_effects::Facts`].

mod agents;
mod built_in;
pub mod claims;
mod committed;
mod compare;
mod context;
mod defaults;
mod examples;
mod file;
pub mod flaws;
#[cfg(test)]
mod generated;
mod hit;
mod judge;
mod knock_on;
mod layout;
mod listing;
mod matching;
mod policy;
pub mod portable;
mod restricted;
mod safe_files;
pub mod sections;
mod table;
mod verdict;

pub use agents::Rights;
pub use built_in::{BuiltIn, Stop, built_in_rules};
pub use compare::{Changes, compare};
pub use context::{Context, OwnPaths};
pub use defaults::mistyped::{Mistyped, mistyped};
pub use defaults::names::is_tool_made_folder;
pub use defaults::secrets::may_be_secret;
pub use defaults::settings::{ONLY_COMMENTS, SettingsChange, dotted, settings_change};
pub use file::PolicyError;
pub use judge::{judge, judge_with_plans};
pub use listing::Listing;
pub use policy::{Approvals, DEFAULT_RED, InboxUse, Policy, Scope, Signer, Zone};
pub use restricted::{judge_broken, judge_paused, only_reads};
pub use safe_files::{Allowance, Breach, BulkList, Scanned, bulk_list};
pub use verdict::{Excepted, Finding, Judgement, Verdict};
pub use vetogate_sign::{Kind, Quorum};
