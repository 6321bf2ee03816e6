//! Confinement by bubblewrap.

mod mounts;
mod remedy;
mod seccomp;

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs, thread};

use landlock::{Ruleset, RulesetAttr, Scope};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::Pid;
use vetogate_broker::{OWN_SOCKET, SANDBOX_VARIABLE};

use crate::{AccessRules, Error};

const ISOLATION: &str =
    "--unshare-user --unshare-pid --unshare-ipc --cap-drop ALL --die-with-parent";

/// A command that is ready to run under access rules.
pub struct Confined {
    bwrap: PathBuf,
    options: Vec<OsString>,
    words: Vec<OsString>,
    /// The sandbox's first process, which only reaps the others.
    reaper: OnceLock<u64>,
}

impl Confined {
    /// `socket` is the broker's, which the command may connect to.
    pub fn new(
        rules: &AccessRules,
        socket: Option<&Path>,
        words: Vec<OsString>,
    ) -> Result<Self, Error> {
        let bwrap = rules.trusted_program("bwrap");
        let bwrap = bwrap.ok_or_else(|| Error::Unavailable(remedy::MISSING.to_owned()))?;
        let mut options: Vec<OsString> = ISOLATION.split(' ').map(OsString::from).collect();
        options.extend(rules.offline.then(|| "--unshare-net".into()));
        options.extend(mounts::options(rules, socket)?);
        options.extend(["--chdir".into(), env::current_dir()?.into()]);
        if socket.is_some() {
            options.extend(["--setenv", SANDBOX_VARIABLE, OWN_SOCKET].map(OsString::from));
        }
        Ok(Self { bwrap, options, words, reaper: OnceLock::new() })
    }

    /// Runs it to its end, with all that it started, and returns its exit code. `prepare` sets its
    /// environment and streams.
    pub fn run(&self, prepare: impl FnOnce(&mut Command) + Send) -> Result<u8, Error> {
        // A thread of its own: Landlock restricts the calling thread, and bubblewrap dies when the
        // thread that started it ends.
        let ended = thread::scope(|scope| scope.spawn(|| self.supervise(prepare)).join());
        ended.map_err(|_| io::Error::other("its supervisor failed"))?
    }

    fn supervise(&self, prepare: impl FnOnce(&mut Command)) -> Result<u8, Error> {
        let (status, status_end) = io::pipe()?;
        let mut command = self.command();
        command.arg("--json-status-fd").arg(inherited(&status_end)?);
        let filter = seccomp::filter().map(piped).transpose()?;
        match &filter {
            Some(filter) => command.arg("--seccomp").arg(inherited(filter)?),
            None => command.arg("--new-session"),
        };
        command.arg("--").args(self.entry()?).args(&self.words);
        prepare(&mut command);
        close_abstract_sockets().map_err(io::Error::other)?;
        let mut child = command.spawn()?;
        drop((command, status_end, filter));

        let mut code = None;
        for line in BufReader::new(status).lines() {
            let report: serde_json::Value = serde_json::from_str(&line?).unwrap_or_default();
            let number = |key| report.get(key).and_then(serde_json::Value::as_u64);
            if let Some(reaper) = number("child-pid") {
                let _ = self.reaper.set(reaper);
            }
            // Bubblewrap reports this only for a command that it has started.
            code = number("exit-code");
            if code.is_some() {
                break;
            }
        }
        let signal = child.wait()?.signal();
        // Wait until the kernel has killed what the command left running: the placeholders must
        // outlast it.
        while self.process().is_some() {
            thread::sleep(Duration::from_millis(1));
        }
        let code = code.map(|code| code as u8).or(signal.map(|signal| 128 + signal as u8));
        code.ok_or_else(|| remedy::diagnose(&self.bwrap))
    }

    /// A Ctrl-C goes to bubblewrap too, which would die of it and give the command no time to tidy
    /// up. So at a terminal it ignores those signals, and [`Self::entry`] undoes that inside.
    fn command(&self) -> Command {
        let mut command =
            Command::new(if has_terminal() { Path::new("/bin/sh") } else { &self.bwrap });
        if has_terminal() {
            command.args(["-c", r#"trap '' INT QUIT; exec "$0" "$@""#]).arg(&self.bwrap);
        }
        command.args(&self.options);
        command
    }

    fn entry(&self) -> io::Result<Vec<OsString>> {
        Ok(match has_terminal() {
            true => {
                vec![env::current_exe()?.into(), "internal".into(), "enter".into(), "--".into()]
            }
            false => Vec::new(),
        })
    }

    /// The command's own process, while it runs.
    pub fn process(&self) -> Option<Pid> {
        let reaper = self.reaper.get()?;
        let children = fs::read_to_string(format!("/proc/{reaper}/task/{reaper}/children")).ok()?;
        Pid::from_raw(children.split(' ').next()?.parse().ok()?)
    }
}

fn has_terminal() -> bool {
    fs::File::open("/dev/tty").is_ok()
}

/// Abstract sockets, which D-Bus and X11 may use, have no path to hide. Kernels before 6.12 cannot
/// close them, and there this does nothing.
fn close_abstract_sockets() -> Result<(), landlock::RulesetError> {
    let scopes = Scope::AbstractUnixSocket | Scope::Signal;
    Ruleset::default().scope(scopes)?.create()?.restrict_self().map(drop)
}

fn piped(bytes: Vec<u8>) -> io::Result<PipeReader> {
    let (reader, mut writer) = io::pipe()?;
    writer.write_all(&bytes).map(|()| reader)
}

/// Lets the next child have this descriptor, and returns its number.
fn inherited(descriptor: &impl AsFd) -> io::Result<String> {
    fcntl_setfd(descriptor, FdFlags::empty())?;
    Ok(descriptor.as_fd().as_raw_fd().to_string())
}
