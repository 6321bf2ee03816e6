//! What passes over the socket, and the names that both ends know.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vetogate_hosts::Host;
use vetogate_sys::Version;

/// Set in a sandbox, to the name of its socket.
pub const SANDBOX_VARIABLE: &str = "VETOGATE_SANDBOX";
/// Tells a confined program whose rights it has. Nothing outside reads it.
pub const AGENT_VARIABLE: &str = "VETOGATE_AGENT";
/// The socket's name on Linux, where each sandbox has its own view of the folder.
pub const OWN_SOCKET: &str = "socket";
/// The hook gets the caller's variables under this prefix, so that none can steer its process.
pub const CALLER_PREFIX: &str = "VETOGATE_CALLER_";

/// The longest that a working broker stays silent.
pub(crate) const HEARTBEAT: Duration = Duration::from_secs(2);

/// One line of JSON, followed by `input_bytes` of standard input.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BrokerRequest {
    pub version: Version,
    pub task: BrokerTask,
    pub folder: PathBuf,
    pub variables: Vec<(String, String)>,
    pub input_bytes: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BrokerTask {
    /// Only a child of the client can tell whether the client's prompt reaches a person.
    Hook { host: Host, has_prompt: bool },
    /// The arguments of `vetogate`.
    Command(Vec<String>),
}

/// The lines of JSON that come back. `Exit` is the last.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BrokerReply {
    Output(OutputStream, String),
    /// The command still runs. It may be waiting hours for a person.
    Heartbeat,
    Exit(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OutputStream {
    Stdout,
    Stderr,
}
