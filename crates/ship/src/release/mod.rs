//! The two gates, and freezing, deploying and confirming a release.
//!
//! An [`Item`] is a file or a folder. It is [`Frozen`], and a request binds its fingerprint in
//! [`ReleaseRequest`]. [`Decisions`] says what people have signed about those bytes.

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
mod pass;
mod preview;
mod rebuild;
mod recipe;
mod release_request;
mod standing;
mod wording;

pub use board::{Row, Stage, board};
pub use changes::{inventory, since_last_release, since_sent_back};
pub use environment::{ARTIFACT, without_publishing};
pub use error::{ReleaseError, Result};
pub use frozen::Frozen;
pub use generators::ship_section;
pub use item::{Item, Producing, Shipment, Submission};
pub use live::{Confirmation, Fault, Live};
pub use manifest::{Digests, Manifest};
pub use medium::Medium;
pub use pass::{PASS_VARIABLE, Pass, PassUse};
pub use preview::{Body, Preview};
pub use rebuild::is_rebuild;
pub use recipe::Recipe;
pub use release_request::{ReleaseRequest, binding, contents};
pub use standing::{Answer, Decisions, Heard, Ruling};
