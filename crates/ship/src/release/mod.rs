//! Drafts and releases: their frozen copies, the two gates, and what has become of each.
//!
//! An [`ReleaseItem`] is a file or a folder. It is [`Frozen`], and a request binds its fingerprint in
//! its sections. What people have decided about those bytes is for [`vetogate_authority`] to say.

mod board;
mod changes;
mod environment;
mod error;
mod frozen;
mod gates;
mod generators;
mod item;
mod live;
mod manifest;
mod preview;
mod production;
mod rebuild;
mod recipe;
mod require;
mod sections;
mod shipping;
mod status;
mod wording;

pub use board::{BoardRow, Stage, board};
pub use changes::{inventory, since_last_release, since_sent_back};
pub use environment::without_publishing;
pub(crate) use environment::{ARTIFACT, PUBLISH_LOCK, SEND_LOCK, is_on};
pub use error::{ReleaseError, Result};
pub use frozen::Frozen;
pub use gates::{AtGate, ContentGate};
pub use generators::ship_section;
pub use item::{Producing, ReleaseItem, Shipment};
pub use live::{Confirmation, Live, LiveFault};
pub use manifest::{Digests, FileManifest};
pub use preview::{Preview, PreviewFile};
pub use production::Production;
pub use rebuild::is_rebuild;
pub use recipe::ShipRecipe;
pub use require::{ClosedLock, PublishAttempt};
pub use sections::{binding, contents, is_source};
pub use shipping::{Shipping, told};
pub use status::statuses;
