//! An inbox on another machine.

mod client;
pub mod wire;

pub use client::{Remote, RemoteError, check_health};
