//! Judges a tool call against the machine and the accepted policy.

mod admission;
mod agents;
mod call_names;
mod caller;
mod caveat;
mod decide;
mod disk;
mod error;
mod evaluation;
mod events;
mod evidence;
mod facts;
mod helper;
mod identity;
pub mod message;
mod opaque;
mod presence;
pub mod queued;
mod reach;
mod saving;
mod session;
mod turn_report;

pub use call_names::item;
pub use caller::{Caller, Client};
pub use caveat::Caveat;
pub use decide::{Ruling, decide, dry_run};
pub use disk::DiskFacts;
pub use error::GateError;
pub use evaluation::{Evaluation, Objector, Purpose, evaluate, own_paths, scratch_folder};
pub use facts::CallFacts;
pub use helper::{Helper, HelperRequest, Inbox};
pub use identity::Identity;
pub use presence::{InboxLock, Presence};
pub use saving::keep_saving;
pub use session::Session;
pub use turn_report::TurnReport;
