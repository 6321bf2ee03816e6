//! `decide`, for a client and an inbox that no host has.

#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

mod agent;
mod asking;
mod changed_arguments;
mod exits;
mod fakes;
mod pause;
mod signed;
mod taint;
mod waiting;
