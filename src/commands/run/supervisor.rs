//! What stays outside while a command runs confined.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, thread};

use anyhow::{Context, Result};
use rustix::process::{Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use vetogate_gate::forward::{self, at_socket};
use vetogate_records::{Places, files};
use vetogate_sandbox::{Confined, Layout, Plan};
use vetogate_sign::Id;

use super::Args;
use super::inside::AGENT_VARIABLE;

/// Removes the socket's file.
struct Socket(PathBuf);

impl Drop for Socket {
    fn drop(&mut self) {
        let _ = files::remove(&self.0);
    }
}

/// Runs the command to its end, and returns its exit code.
pub fn supervise(places: &Places, layout: &Layout, args: Args) -> Result<u8> {
    let folder = files::resolved(&forward::folder(places));
    let socket = Socket(folder.join(format!("{:.16}", Id::random()?.to_string())));
    let listener = at_socket(&socket.0, UnixListener::bind).context("cannot open its socket")?;
    let confined = Arc::new(Confined::new(&layout.plan, Some(&socket.0), args.command)?);
    if layout.hides_git && !args.part.each_command {
        writeln!(
            io::stderr(),
            "note: git is absent in this sandbox, since it holds private files."
        )?;
    }
    let mut words: Vec<OsString> = vec![env::current_exe()?.into(), "run".into(), "--clerk".into()];
    words.extend(args.agent.iter().map(|name| format!("--agent={name}").into()));
    words
        .extend(["--".into()].into_iter().chain(trusted(places, &layout.plan).map(OsString::from)));
    let (plan, path) = (layout.clerk.clone(), env::join_paths(layout.plan.trusted_path())?);
    thread::spawn(move || keep_clerk(&listener, &plan, &words, &path));
    pass_on_signals(confined.clone())?;
    Ok(confined.run(|command| {
        let agent = (AGENT_VARIABLE, args.agent.map(OsString::from));
        for (name, value) in layout.variables.clone().into_iter().chain([agent]) {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    })?)
}

/// The places as the hook takes them, with a git that the confined program cannot replace.
fn trusted(places: &Places, plan: &Plan) -> impl Iterator<Item = String> {
    let mut pins = places.pins();
    pins.truncate(pins.iter().position(|word| word == "--git").unwrap_or(pins.len()));
    let git = plan.trusted_path().into_iter().map(|it| it.join("git")).find(|it| it.is_file());
    pins.into_iter()
        .chain(git.into_iter().flat_map(|git| ["--git".into(), git.display().to_string()]))
}

/// Most commands never need the clerk, so it is started by the first caller, and again if it ends.
fn keep_clerk(listener: &UnixListener, plan: &Plan, words: &[OsString], path: &OsString) {
    for caller in listener.incoming().flatten() {
        let start = || -> Result<u8> {
            let (listener, caller) = (OwnedFd::from(listener.try_clone()?), OwnedFd::from(caller));
            let prepare = |clerk: &mut Command| {
                clerk.stdin(listener).stdout(caller).env("PATH", path).current_dir(Path::new("/"));
            };
            Ok(Confined::new(plan, None, words.to_vec())?.run(prepare)?)
        };
        if let Err(error) = start() {
            crate::terminal::report(&error.context("the sandbox's hook cannot be served"));
        }
    }
}

/// A terminal sends its own signals to the command too, so those are only outlived here.
fn pass_on_signals(confined: Arc<Confined>) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP])?;
    thread::spawn(move || {
        for number in signals.forever() {
            let is_from_keyboard = [SIGINT, SIGQUIT].contains(&number) && is_in_foreground();
            match confined.process().zip(Signal::from_named_raw(number)) {
                Some(_) if is_from_keyboard => {}
                Some((process, signal)) => drop(kill_process(process, signal)),
                None => std::process::exit(128 + number),
            }
        }
    });
    Ok(())
}

fn is_in_foreground() -> bool {
    let group =
        std::fs::File::open("/dev/tty").ok().and_then(|it| rustix::termios::tcgetpgrp(it).ok());
    group == Some(rustix::process::getpgrp())
}
