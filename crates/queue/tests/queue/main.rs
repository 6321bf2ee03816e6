#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic)]

mod deciding;
mod faults;
mod filing;
mod relaying;
mod requests;
mod watching;
