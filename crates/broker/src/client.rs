//! The end of the socket that is inside the sandbox.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use vetogate_sys::{Channel, System, Version, watchdog};

use crate::protocol::{
    BrokerReply, BrokerRequest, BrokerTask, OWN_SOCKET, OutputStream, SANDBOX_VARIABLE,
};

/// A broker that is silent for this long twice in a row is stuck.
const TIMEOUT: Duration = Duration::from_secs(15);

/// The socket of the sandbox that this process is in. It is looked for in the state folder alone,
/// so no setting can make the hook take its answers from elsewhere.
pub fn socket(system: &System) -> Option<PathBuf> {
    let name = match cfg!(target_os = "linux") {
        true => OWN_SOCKET.to_owned(),
        false => env::var(SANDBOX_VARIABLE).ok().filter(|name| !name.contains('/'))?,
    };
    Some(system.state.sandboxes().join(name)).filter(|socket| fs::symlink_metadata(socket).is_ok())
}

/// Has the broker do the task, hands each line of its output to `show`, and returns its exit code.
/// It waits for as long as heartbeats arrive.
pub fn send(
    socket: &Path,
    task: BrokerTask,
    input: &[u8],
    show: impl FnMut(OutputStream, &str) -> io::Result<()>,
) -> io::Result<u8> {
    let variables = env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .collect();
    let (folder, input_bytes) = (env::current_dir()?, input.len() as u64);
    let mut broker = Channel::connect(socket)?;
    broker.send(&BrokerRequest { version: Version, task, folder, variables, input_bytes })?;
    broker.send_bytes(input)?;
    receive_replies(&mut broker, TIMEOUT, show)
}

pub(crate) fn receive_replies(
    broker: &mut Channel,
    timeout: Duration,
    mut show: impl FnMut(OutputStream, &str) -> io::Result<()>,
) -> io::Result<u8> {
    loop {
        let reply = match broker.receive(timeout) {
            // Ctrl-Z stops both ends and not the clock, so one timeout proves nothing.
            Err(error) if error.kind() == ErrorKind::TimedOut => broker.receive(timeout),
            reply => reply,
        };
        match reply? {
            BrokerReply::Output(stream, text) => show(stream, &text)?,
            BrokerReply::Heartbeat => watchdog::postpone(2 * timeout),
            BrokerReply::Exit(code) => return Ok(code),
        }
    }
}
