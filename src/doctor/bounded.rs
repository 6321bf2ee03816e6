//! Running a program that may never end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

const MOST_KEPT_BYTES: u64 = 64 << 10;
const GLANCE: Duration = Duration::from_millis(100);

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
    patience: Duration,
    is_called_off: impl Fn() -> bool,
) -> io::Result<Ended> {
    // Files, since a pipe stays open for as long as anything that the program left running.
    let [mut stdin, stdout, stderr] =
        [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input)?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.process_group(0).spawn()?;
    let (group, start) = (Pid::from_child(&child), Instant::now());
    let (sender, ending) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(child.wait()))?;
    let status = loop {
        match ending.recv_timeout(GLANCE) {
            Ok(status) => break Some(status?),
            Err(_) if start.elapsed() < patience && !is_called_off() => {}
            Err(_) => {
                // It may have ended just now.
                let _ = kill_process_group(group, Signal::KILL);
                break None;
            }
        }
    };
    Ok(Ended { status, stdout: end_of(stdout)?, stderr: end_of(stderr)? })
}

fn end_of(mut file: File) -> io::Result<String> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MOST_KEPT_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(MOST_KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
