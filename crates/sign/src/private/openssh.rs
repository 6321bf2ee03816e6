//! The parts of OpenSSH that signing meets: ssh-keygen and ssh-agent.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use vetogate_sys::child::Run;

use crate::NAMESPACE;

const TOUCH_TIMEOUT: Duration = Duration::from_mins(10);
/// SSH_AGENTC_REQUEST_IDENTITIES, after its length.
const LIST_KEYS: [u8; 5] = [0, 0, 0, 1, 11];

#[derive(Debug, Clone)]
pub struct OpenSsh {
    /// The ssh-keygen that talks to security keys.
    pub keygen: PathBuf,
    /// The socket of the user's ssh-agent.
    pub agent: Option<PathBuf>,
}

impl OpenSsh {
    pub fn from_environment() -> Self {
        let agent = std::env::var_os("SSH_AUTH_SOCK").map(PathBuf::from);
        Self { keygen: "ssh-keygen".into(), agent }
    }

    /// The message goes through a pipe: a file could be swapped while the key awaits its touch.
    pub(super) fn sign(&self, key_file: &Path, message: &[u8]) -> io::Result<String> {
        let mut keygen = Command::new(&self.keygen);
        keygen
            .args(["-Y", "sign", "-n", NAMESPACE, "-f"])
            .arg(key_file)
            .env_remove("SSH_AUTH_SOCK");
        let output = Run::new(&mut keygen, TOUCH_TIMEOUT).input(message).at_terminal().output();
        let output = output
            .map_err(|error| io::Error::other(format!("{}: {error}", self.keygen.display())))?;
        match output.status {
            Some(status) if status.success() => Ok(output.text()),
            Some(status) => Err(io::Error::other(format!("ssh-keygen ended with {status}"))),
            None => Err(io::Error::other("the key was not touched in time")),
        }
    }

    /// `key` is in SSH's wire form, which is how the agent lists it.
    pub(super) fn agent_holds(&self, key: &[u8]) -> io::Result<bool> {
        // The variable often outlives its agent.
        let Some(Ok(mut agent)) = self.agent.as_ref().map(UnixStream::connect) else {
            return Ok(false);
        };
        agent.set_read_timeout(Some(Duration::from_secs(10)))?;
        agent.write_all(&LIST_KEYS)?;
        let mut length = [0; 4];
        agent.read_exact(&mut length)?;
        let mut listing = Vec::new();
        agent.take(u32::from_be_bytes(length).into()).read_to_end(&mut listing)?;
        Ok(listing.windows(key.len()).any(|window| window == key))
    }
}
