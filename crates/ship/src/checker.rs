//! Runs a command that judges a draft or a site.

use std::fs::File;
use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use vetogate_sys::child;

/// How it ended and all that it printed, or `None` if it had to be stopped. It cannot publish.
pub(crate) fn run(
    command: &mut Command,
    timeout: Duration,
) -> io::Result<Option<(ExitStatus, File)>> {
    let output = tempfile::tempfile()?;
    command
        .envs(vetogate_effects::PUBLISH_LOCKS.map(|lock| (lock, "0")))
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?);
    Ok(child::run(command, timeout, || false)?.map(|status| (status, output)))
}
