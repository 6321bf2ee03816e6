//! The way out of a sandbox. Inside, the hook and the agent's commands do nothing themselves: they
//! send their input over one socket, and print what `vetogate run` makes of it outside.

use std::env;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_hosts::{Host, Reply};
use vetogate_sys::{System, Version};

/// Set in a sandbox, to the name of its socket.
pub const SANDBOX_VARIABLE: &str = "VETOGATE_SANDBOX";
/// Tells a confined program whose rights it has. Nothing outside reads it.
pub const AGENT_VARIABLE: &str = "VETOGATE_AGENT";
/// What the socket is called where each sandbox has a view of its own.
pub const OWN_SOCKET: &str = "socket";
/// The caller's variables reach the hook behind this, so that none can steer the process itself.
pub const CALLERS: &str = "VETOGATE_CALLER_";

/// One line of JSON, followed by `input_bytes` of standard input.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Letter {
    pub version: Version,
    pub task: Task,
    pub folder: PathBuf,
    pub variables: Vec<(String, String)>,
    pub input_bytes: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// Only a child of the client can tell whether the client's prompt reaches a person.
    Hook { host: Host, has_prompt: bool },
    /// The arguments of `vetogate`.
    Command(Vec<String>),
}

/// Lines of JSON that come back. `Exit` is the last.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    Stdout(String),
    Stderr(String),
    Exit(u8),
}

/// The folder of the sandboxes' sockets. No sandbox sees more of it than its own.
pub fn folder(system: &System) -> PathBuf {
    system.state.sandboxes()
}

/// The socket of the sandbox that this process is in. It is looked for in the state folder alone,
/// so no setting can make the hook take its answers from elsewhere.
pub fn socket(system: &System) -> Option<PathBuf> {
    let name = match cfg!(target_os = "linux") {
        true => OWN_SOCKET.to_owned(),
        false => env::var(SANDBOX_VARIABLE).ok().filter(|name| !name.contains('/'))?,
    };
    Some(folder(system).join(name)).filter(|socket| fs::symlink_metadata(socket).is_ok())
}

/// Calls `open` with a name for `socket`. On Linux that is a short one, since an address holds
/// only 107 bytes.
pub fn at_socket<T>(socket: &Path, open: impl FnOnce(PathBuf) -> io::Result<T>) -> io::Result<T> {
    match socket.parent().zip(socket.file_name()) {
        Some((folder, name)) if cfg!(target_os = "linux") => {
            let folder = File::open(folder)?;
            open(Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name))
        }
        _ => open(socket.to_owned()),
    }
}

/// Has the task done outside, hands each piece of its output to `show`, and returns its exit code.
pub fn send(
    socket: &Path,
    task: Task,
    input: &[u8],
    mut show: impl FnMut(Output) -> io::Result<()>,
) -> io::Result<u8> {
    let variables = env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .collect();
    let (folder, input_bytes) = (env::current_dir()?, input.len() as u64);
    let letter = Letter { version: Version, task, folder, variables, input_bytes };
    let mut stream = at_socket(socket, UnixStream::connect)?;
    stream.write_all(&[&serde_json::to_vec(&letter)?, &b"\n"[..], input].concat())?;
    for line in BufReader::new(stream).lines() {
        match serde_json::from_str(&line?)? {
            Output::Exit(code) => return Ok(code),
            output => show(output)?,
        }
    }
    Err(io::Error::other("it ended without an answer"))
}

/// What the hook outside replies to a payload.
pub(crate) fn hook(socket: &Path, host: Host, home: &Path, payload: &[u8]) -> io::Result<Reply> {
    let has_prompt = host.prompt_reaches_person(home, &env::current_dir()?);
    let (mut stdout, mut stderr) = (String::new(), String::new());
    let code = send(socket, Task::Hook { host, has_prompt }, payload, |output| {
        match output {
            Output::Stdout(text) => stdout += &text,
            Output::Stderr(text) => stderr += &text,
            Output::Exit(_) => {}
        }
        Ok(())
    })?;
    match code {
        0 | 2 => Ok(Reply { code, stdout, stderr }),
        // Some hosts would run the call after any other code.
        _ => Err(io::Error::other(format!("the hook ended with {code}: {stderr}"))),
    }
}
