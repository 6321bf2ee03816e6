//! The hook: a host's payload in, the gate's ruling out in the form that the host honours.

mod client;
mod config_change;
mod error;
mod forward;
pub mod probe;
mod process;
mod respond;

pub use client::HostClient;
pub use error::HookError;
pub use process::run;
pub use respond::read_payload;
