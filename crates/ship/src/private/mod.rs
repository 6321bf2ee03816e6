//! Keeping private text out of what is published: finding copied passages, and redacting.

mod index;
mod passages;
mod redact;
mod shingles;
mod sources;

pub use index::{IndexError, SOCKET_VARIABLE, is_tier_hidden};
pub use passages::{Copied, Passages};
pub use redact::redact;
