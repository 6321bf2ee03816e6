#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

mod deciding;
mod faults;
mod filing;
mod relaying;
mod requests;
mod watching;
