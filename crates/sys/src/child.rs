//! The one way to run another program and collect what it prints.

use std::env;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// How often a silent program is looked at, in case it has ended and left its pipes to a child.
const LOOK_EVERY: Duration = Duration::from_millis(50);
/// A program closes its pipes a moment before it can be reaped.
const FIRST_LOOK: Duration = Duration::from_micros(20);
/// How long a program that is told to stop gets to tidy up. Git removes its lock files.
const GRACE: Duration = Duration::from_millis(300);
const MOST_OUTPUT_BYTES: usize = 1 << 30;
const KEPT_ERROR_BYTES: usize = 64 << 10;

/// A program to run. It is stopped, with its children, when its time is up.
#[must_use]
pub struct Run<'a> {
    command: &'a mut Command,
    timeout: Duration,
    input: &'a [u8],
    limit: Limit,
    errors: Errors,
    is_cancelled: &'a dyn Fn() -> bool,
}

#[derive(Clone, Copy)]
enum Limit {
    FailPast(usize),
    KeepLast(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Errors {
    Apart,
    Merged,
    AtTerminal,
}

#[derive(Debug)]
pub struct Output {
    /// `None` if it had to be stopped.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    /// The end of what it printed there.
    pub stderr: Vec<u8>,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn error_text(&self) -> String {
        String::from_utf8_lossy(&self.stderr).into_owned()
    }
}

impl<'a> Run<'a> {
    pub fn new(command: &'a mut Command, timeout: Duration) -> Self {
        let (limit, errors) = (Limit::FailPast(MOST_OUTPUT_BYTES), Errors::Apart);
        Self { command, timeout, input: &[], limit, errors, is_cancelled: &|| false }
    }

    pub fn input(self, input: &'a [u8]) -> Self {
        Self { input, ..self }
    }

    /// More output than this is the error [`ErrorKind::FileTooLarge`].
    pub fn at_most(self, bytes: usize) -> Self {
        Self { limit: Limit::FailPast(bytes), ..self }
    }

    /// Only the end of its output is kept.
    pub fn keeping_last(self, bytes: usize) -> Self {
        Self { limit: Limit::KeepLast(bytes), ..self }
    }

    /// Both streams go to [`Output::stdout`], in the order in which they were written.
    pub fn merging_errors(self) -> Self {
        Self { errors: Errors::Merged, ..self }
    }

    /// It may talk to the person, so it keeps the terminal and our process group.
    pub fn at_terminal(self) -> Self {
        Self { errors: Errors::AtTerminal, ..self }
    }

    /// It is also stopped once this returns true.
    pub fn unless(self, is_cancelled: &'a dyn Fn() -> bool) -> Self {
        Self { is_cancelled, ..self }
    }

    pub fn output(mut self) -> io::Result<Output> {
        let (mut child, mut pipes) = self.spawn()?;
        let status = self.attend(&mut child, &mut pipes);
        if !matches!(status, Ok(Some(_))) {
            stop(&mut child, self.errors != Errors::AtTerminal);
        }
        let [stdout, stderr] = pipes.outputs.map(Stream::finish);
        Ok(Output { status: status?, stdout, stderr })
    }

    fn spawn(&mut self) -> io::Result<(Child, Pipes<'a>)> {
        let ((their_input, input), (stdout, their_stdout)) = (io::pipe()?, io::pipe()?);
        let (stderr, their_stderr): (_, Stdio) = match self.errors {
            Errors::Apart => io::pipe().map(|(ours, theirs)| (Some(ours), theirs.into()))?,
            Errors::Merged => (None, their_stdout.try_clone()?.into()),
            Errors::AtTerminal => (None, Stdio::inherit()),
        };
        if self.errors != Errors::AtTerminal {
            self.command.process_group(0);
        }
        rustix::io::ioctl_fionbio(&input, true)?;
        let child =
            self.command.stdin(their_input).stdout(their_stdout).stderr(their_stderr).spawn();
        // The command holds the child's ends open for as long as it remembers them.
        self.command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let outputs = [(Some(stdout), self.limit), (stderr, Limit::KeepLast(KEPT_ERROR_BYTES))]
            .map(|(pipe, limit)| Stream { pipe, limit, bytes: Vec::new() });
        let input = (!self.input.is_empty()).then_some((input, self.input));
        Ok((child?, Pipes { input, outputs }))
    }

    fn attend(&self, child: &mut Child, pipes: &mut Pipes<'_>) -> io::Result<Option<ExitStatus>> {
        let (start, mut next_look) = (Instant::now(), FIRST_LOOK);
        while start.elapsed() < self.timeout && !(self.is_cancelled)() {
            if pipes.outputs.iter().any(|output| output.pipe.is_some()) {
                pipes.transfer(LOOK_EVERY)?;
            } else {
                pipes.transfer(next_look)?;
                next_look = LOOK_EVERY.min(next_look * 2);
            }
            if let Some(status) = child.try_wait()? {
                // What it left running may go on printing, so this does not wait for the end.
                let ended = Instant::now();
                while pipes.transfer(Duration::ZERO)? && ended.elapsed() < GRACE {}
                return Ok(Some(status));
            }
        }
        Ok(None)
    }
}

/// Runs a program that a person watches, such as their own build. Ctrl-C is its timeout.
#[allow(clippy::disallowed_methods, reason = "this is the one wait that a person ends")]
pub fn in_foreground(command: &mut Command) -> io::Result<ExitStatus> {
    command.status()
}

/// The files of this name in the absolute folders of `PATH`, in its order.
pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let files = folders.into_iter().map(move |folder| folder.join(name));
    files.filter(|file| file.is_absolute() && file.is_file())
}

fn stop(child: &mut Child, has_own_group: bool) {
    let id = Pid::from_child(child);
    // It may have ended just now.
    let send = |signal| match has_own_group {
        true => drop(kill_process_group(id, signal)),
        false => drop(kill_process(id, signal)),
    };
    for signal in [Signal::TERM, Signal::KILL] {
        if has_own_group || matches!(child.try_wait(), Ok(None)) {
            send(signal);
        }
        let start = Instant::now();
        while matches!(child.try_wait(), Ok(None)) && start.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

struct Pipes<'a> {
    /// With what is still to be written.
    input: Option<(PipeWriter, &'a [u8])>,
    outputs: [Stream; 2],
}

struct Stream {
    pipe: Option<PipeReader>,
    limit: Limit,
    bytes: Vec<u8>,
}

impl Pipes<'_> {
    /// Waits until a pipe is ready, and serves those that are. Returns whether any was.
    fn transfer(&mut self, timeout: Duration) -> io::Result<bool> {
        let readers = self.outputs.iter().flat_map(|output| &output.pipe);
        let mut polled: Vec<_> = readers.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        polled.extend(self.input.iter().map(|(pipe, _)| PollFd::new(pipe, PollFlags::OUT)));
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        let count = rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))?;
        let ready: Vec<_> = polled.iter().map(|it| !it.revents().is_empty()).collect();
        let mut ready = ready.into_iter();
        for output in self.outputs.iter_mut().filter(|output| output.pipe.is_some()) {
            if ready.next() == Some(true) {
                output.read()?;
            }
        }
        if ready.next() == Some(true) {
            self.write();
        }
        Ok(count > 0)
    }

    fn write(&mut self) {
        let Some((pipe, rest)) = &mut self.input else { return };
        match pipe.write(rest) {
            Ok(count) => *rest = rest.get(count..).unwrap_or_default(),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            // It has stopped reading, and its exit status will say why.
            Err(_) => *rest = &[],
        }
        self.input.take_if(|(_, rest)| rest.is_empty());
    }
}

impl Stream {
    fn read(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let mut buffer = [0; 16 << 10];
        let count = pipe.read(&mut buffer)?;
        self.bytes.extend(buffer.iter().take(count));
        self.pipe.take_if(|_| count == 0);
        match self.limit {
            Limit::FailPast(most) if self.bytes.len() > most => {
                return Err(io::Error::new(ErrorKind::FileTooLarge, "it printed too much"));
            }
            Limit::KeepLast(most) if self.bytes.len() > 2 * most => self.cut(most),
            _ => {}
        }
        Ok(())
    }

    fn cut(&mut self, most: usize) {
        self.bytes.drain(..self.bytes.len().saturating_sub(most));
    }

    fn finish(mut self) -> Vec<u8> {
        if let Limit::KeepLast(most) = self.limit {
            self.cut(most);
        }
        self.bytes
    }
}
