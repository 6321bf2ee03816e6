//! Numbered requests that wait for a human, in SQLite or PostgreSQL.
//!
//! The queue carries statements and verifies none. Anyone who can write the database can make it
//! say anything, so act on a decision only after `Trust::verify` has passed its proof.

mod blocking;
mod channels;
mod columns;
mod decide;
mod error;
mod feed;
mod file;
mod hosted;
mod open;
mod pairings;
mod queue;
mod read;
mod request;
mod schema;
mod sync;
mod tokens;
mod wait;

pub use blocking::BlockingQueue;
pub use channels::ChannelFailure;
pub use error::{Error, Result};
pub use feed::{Changes, Cursor};
pub use file::Filed;
pub use hosted::Hosted;
pub use open::Location;
pub use queue::Queue;
pub use read::{Listing, Search};
pub use request::{Request, SignedDecision};
pub use tokens::Token;
