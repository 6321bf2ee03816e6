//! What `vetogate` does when it finds itself in a sandbox.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;
use std::{env, io};

use signal_hook::consts::{SIGINT, SIGQUIT};
use vetogate_broker::{BrokerTask, OutputStream};
use vetogate_sys::{System, files};

use crate::Error;
use crate::broker::is_brokered;

/// More than any brokered command takes.
const MOST_INPUT_BYTES: usize = 16 << 20;

/// Has the broker run this process's command, and returns its exit code. `None` outside a sandbox,
/// and for a command that runs where it is.
pub fn forward_to_broker(
    show: impl FnMut(OutputStream, &str) -> io::Result<()>,
) -> Result<Option<u8>, Error> {
    let arguments: Result<Vec<_>, _> = env::args_os().skip(1).map(OsString::into_string).collect();
    let Some(arguments) = arguments.ok().filter(|it| is_brokered(it)) else { return Ok(None) };
    let Some(socket) = System::from_env().ok().as_ref().and_then(vetogate_broker::socket) else {
        return Ok(None);
    };
    let mut input = Vec::new();
    if arguments.iter().any(|word| word == "-" || word.ends_with("=-")) {
        input = files::read_all(io::stdin(), MOST_INPUT_BYTES).map_err(Error::Input)?;
    }
    let code = vetogate_broker::send(&socket, BrokerTask::Command(arguments), &input, show);
    code.map(Some).map_err(Error::NoAnswer)
}

/// Replaces this process with a command, which Ctrl-C can stop. It returns only if that fails.
pub fn exec(words: &[OsString]) -> Error {
    // A signal with a handler has its default action again after `exec`. An ignored one has not.
    for signal in [SIGINT, SIGQUIT] {
        if let Err(error) = signal_hook::flag::register(signal, Arc::default()) {
            return error.into();
        }
    }
    let Some((program, arguments)) = words.split_first() else { return Error::NoCommand };
    Error::CannotRun(program.into(), Command::new(program).args(arguments).exec())
}
