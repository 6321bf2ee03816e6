#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

mod grants;
mod keys;
mod passkeys;
mod questions;
mod security_keys;
mod support;
mod trust;
