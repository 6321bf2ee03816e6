//! Agents on other machines: the API that they file requests through.

mod api;
mod caller;

pub(crate) use api::routes;
