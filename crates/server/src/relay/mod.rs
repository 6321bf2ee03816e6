//! Agents on other machines: the API that they file requests through, and their end of it.

mod api;
mod caller;
mod client;
mod wire;

pub(crate) use api::routes;
pub(crate) use caller::Limits;
pub use client::{Remote, RemoteError, check_health};
pub use wire::{Identity, Standing};
