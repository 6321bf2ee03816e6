//! Running a program for a check, and keeping the end of what it prints.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use vetogate_sys::child;

const MOST_KEPT_BYTES: u64 = 64 << 10;

pub struct Ended {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    /// The end of what it printed.
    pub stdout: String,
    pub stderr: String,
}

/// Stops the program and its children once `patience` is over, or `is_called_off` says so.
pub fn run(
    command: &mut Command,
    input: &[u8],
    timeout: Duration,
    is_called_off: impl Fn() -> bool,
) -> io::Result<Ended> {
    let [stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?];
    command.stdin(child::input(input)?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let status = child::run(command, timeout, is_called_off)?;
    let end_of = |output| child::end_of(output, MOST_KEPT_BYTES);
    Ok(Ended { status, stdout: end_of(stdout)?, stderr: end_of(stderr)? })
}
