//! The two gates, and freezing, deploying and confirming a release.
//!
//! An [`Item`] is a file or a folder. It is [`Frozen`], and a request binds its fingerprint in
//! [`Papers`]. [`Decisions`] says what people have signed about those bytes.

mod board;
mod changes;
mod error;
mod frozen;
mod generators;
mod item;
mod live;
mod manifest;
mod medium;
mod papers;
mod pass;
mod preview;
mod rebuild;
mod recipe;
mod standing;
mod wording;

pub use board::{Row, Stage, board};
pub use changes::{inventory, since_last_release, since_sent_back};
pub use error::{ReleaseError, Result};
pub use frozen::Frozen;
pub use generators::ship_section;
pub use item::{Item, Producing, Shipment, Submission};
pub use live::{Confirmation, Fault, Live};
pub use manifest::{Digests, Manifest};
pub use medium::Medium;
pub use papers::{Papers, binding, contents};
pub use pass::{PASS_VARIABLE, Pass, Punch};
pub use preview::{Body, Preview};
pub use rebuild::is_rebuild;
pub use recipe::Recipe;
pub use standing::{Answer, Decisions, Heard, Ruling};
