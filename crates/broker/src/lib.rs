//! The way out of a sandbox. Inside, the hook and the agent's commands do nothing themselves. They
//! send a [`BrokerRequest`] over one socket, and print what the broker outside answers.
//!
//! The hook links this crate. Which commands the broker runs is for `vetogate-sandbox` to say.

mod client;
mod protocol;
mod server;
#[cfg(test)]
mod tests;

pub use client::{send, socket};
pub use protocol::{
    AGENT_VARIABLE, BrokerRequest, BrokerTask, CALLER_PREFIX, OWN_SOCKET, OutputStream,
    SANDBOX_VARIABLE,
};
pub use server::serve;
