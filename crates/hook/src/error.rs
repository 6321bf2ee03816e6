//! Why no verdict could be reached. Whatever goes wrong blocks the call.

use std::fmt::Display;
use std::io;

use vetogate_gate::GateError;
use vetogate_gate::message::safe_line;
use vetogate_hosts::{PayloadError, Reply};
use vetogate_sys::SystemError;

#[derive(Debug, thiserror::Error)]
pub enum HookError {
    #[error(
        "{0}; usage: vetogate-hook HOST [--agent NAME] [--home, --state, --config, --git PATH]"
    )]
    Usage(String),
    #[error(transparent)]
    System(#[from] SystemError),
    #[error("standard input cannot be read: {0}")]
    Input(#[from] io::Error),
    #[error("the payload is larger than 256 MiB")]
    TooLarge,
    #[error(transparent)]
    Payload(#[from] PayloadError),
    #[error(transparent)]
    Gate(#[from] GateError),
    #[error("`vetogate run` does not answer from outside the sandbox: {0}")]
    Sandbox(io::Error),
}

pub fn failure(cause: &dyn Display) -> Reply {
    Reply::block(&format!(
        "Vetogate could not judge this call, so it is blocked: {}\nNext: if that is nothing you can put right, tell a person.",
        safe_line(&cause.to_string())
    ))
}
