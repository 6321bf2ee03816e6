//! The two gates, and freezing, deploying and confirming a release.
//!
//! An [`Item`] is a file or a folder. It is [`Frozen`], and a request binds its fingerprint in
//! its sections. What people have decided about those bytes is for [`vetogate_authority`] to say.

mod board;
mod changes;
mod environment;
mod error;
mod frozen;
mod generators;
mod item;
mod live;
mod manifest;
mod medium;
mod preview;
mod rebuild;
mod recipe;
mod require;
mod sections;
mod shipping;
mod status;
mod wording;

pub use board::{Row, Stage, board};
pub use changes::{inventory, since_last_release, since_sent_back};
pub use environment::{ARTIFACT, without_publishing};
pub use error::{ReleaseError, Result};
pub use frozen::Frozen;
pub use generators::ship_section;
pub use item::{Item, Producing, Shipment};
pub use live::{Confirmation, Fault, Live};
pub use manifest::{Digests, Manifest};
pub use medium::Medium;
pub use preview::{Body, Preview};
pub use rebuild::is_rebuild;
pub use recipe::Recipe;
pub use require::Clearance;
pub use sections::{binding, contents, is_source};
pub use shipping::{Shipping, told};
pub use status::statuses;
