//! Rules for the shape of the code that the compiler does not enforce.

#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod architecture;
mod cycles;
mod host_names;
mod modules;
mod resolve;
