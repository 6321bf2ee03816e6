//! Agents on other machines: the API that they file requests through.

mod api;
mod body;
mod caller;
mod sync;

pub(crate) use api::routes;
pub(crate) use sync::keep_sharing_pause;
