//! Judges a tool call against the machine and the accepted policy.

mod agents;
mod backup;
mod caveat;
mod disk;
mod evaluation;
mod evidence;
mod forward;
pub mod github;
pub mod hook;
mod identity;
pub mod message;
pub mod opaque;
pub mod plans;
mod presence;
pub mod queued;
mod reach;
mod session;

pub use backup::{Backup, Fate, Restored};
pub use caveat::Caveat;
pub use disk::DiskFacts;
pub use evaluation::{Evaluation, Objector, Purpose, own_paths, rule, scratch_folder};
pub use identity::Identity;
pub use presence::{InboxLock, Presence};
pub use session::Session;
