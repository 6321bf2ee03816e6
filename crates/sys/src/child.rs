//! Running a program that may never end.
//!
//! Its streams are files, since a pipe stays open for as long as anything that it left running.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

const GLANCE: Duration = Duration::from_millis(100);

/// `None` if it had to be stopped, with its children: once `patience` is over, or `is_called_off`
/// says so.
pub fn run(
    command: &mut Command,
    timeout: Duration,
    is_called_off: impl Fn() -> bool,
) -> io::Result<Option<ExitStatus>> {
    let mut child = command.process_group(0).spawn()?;
    let (group, start) = (Pid::from_child(&child), Instant::now());
    let (sender, ending) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(child.wait()))?;
    loop {
        match ending.recv_timeout(GLANCE) {
            Ok(status) => return status.map(Some),
            Err(_) if start.elapsed() < timeout && !is_called_off() => {}
            Err(_) => {
                // It may have ended just now.
                let _ = kill_process_group(group, Signal::KILL);
                return Ok(None);
            }
        }
    }
}

/// A standard input that gives these bytes.
pub fn input(bytes: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

/// The last `most` bytes of what was printed.
pub fn end_of(mut output: File, most: u64) -> io::Result<String> {
    output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(most)))?;
    let mut bytes = Vec::new();
    output.take(most).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
