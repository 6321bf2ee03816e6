//! Runs a command that judges a draft or a site.

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

/// How it ended and all that it printed, or `None` if it had to be stopped. It cannot publish. A
/// file stands in for a pipe, which a child could hold open.
pub(crate) fn run(
    command: &mut Command,
    timeout: Duration,
) -> io::Result<Option<(ExitStatus, File)>> {
    let output = tempfile::tempfile()?;
    let mut child = command
        .envs(vetogate_effects::PUBLISH_LOCKS.map(|lock| (lock, "0")))
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .process_group(0)
        .spawn()?;
    let start = Instant::now();
    loop {
        match child.try_wait()? {
            Some(status) => return Ok(Some((status, output))),
            None if start.elapsed() < timeout => std::thread::sleep(Duration::from_millis(5)),
            None => {
                kill_process_group(Pid::from_child(&child), Signal::KILL)?;
                return child.wait().map(|_| None);
            }
        }
    }
}
