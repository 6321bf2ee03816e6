//! Keeping private text out of what is published: finding copied passages, and redacting.

mod passages;
mod redact;
mod shingles;
mod sources;

pub use passages::{Copied, Passages};
pub use redact::redact;
