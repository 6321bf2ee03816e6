#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

mod grants;
mod keys;
mod passkeys;
mod questions;
mod security_keys;
mod support;
mod trust;
