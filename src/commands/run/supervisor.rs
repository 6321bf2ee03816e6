//! What stays outside while a command runs confined.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, thread};

use anyhow::{Context, Result};
use rustix::process::{Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use vetogate_gate::forward::{self, AGENT_VARIABLE, at_socket};
use vetogate_sandbox::{Confined, Layout, Plan};
use vetogate_sys::{Id, System, files};

use super::Args;
use crate::shipping::tier;

/// Removes the socket's file.
struct Socket(PathBuf);

impl Drop for Socket {
    fn drop(&mut self) {
        let _ = files::remove(&self.0);
    }
}

/// Runs the command to its end, and returns its exit code.
pub fn supervise(system: &System, layout: &Layout, args: Args) -> Result<u8> {
    let folder = files::resolved(&forward::folder(system));
    let socket = Socket(folder.join(format!("{:.16}", Id::random()?.to_string())));
    let listener = at_socket(&socket.0, UnixListener::bind).context("cannot open its socket")?;
    let confined = Arc::new(Confined::new(&layout.plan, Some(&socket.0), args.command)?);
    if layout.hides_git && !args.part.each_command {
        writeln!(
            io::stderr(),
            "note: git is absent in this sandbox, since it holds private files."
        )?;
    }
    let tier = Socket(socket.0.with_extension("tier"));
    let clerk = Clerk {
        system: system.clone(),
        plan: layout.clerk.clone(),
        agent: args.agent.clone(),
        tier: tier.0.clone(),
    };
    thread::spawn(move || clerk.keep(&listener));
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

struct Clerk {
    system: System,
    plan: Plan,
    agent: Option<String>,
    /// The socket at which it gets the index of private passages.
    tier: PathBuf,
}

impl Clerk {
    /// Most commands never need it, so it is started by the first caller, and again if it ends.
    fn keep(&self, listener: &UnixListener) {
        for caller in listener.incoming().flatten() {
            if let Err(error) = self.run(listener, caller) {
                crate::terminal::report(&error.context("the sandbox's hook cannot be served"));
            }
        }
    }

    /// Its `PATH` holds no folder in which the confined program could plant a `git`.
    fn run(&self, listener: &UnixListener, caller: UnixStream) -> Result<u8> {
        let mut words = vec![env::current_exe()?.into(), OsString::from("run"), "--clerk".into()];
        words.extend(self.agent.iter().map(|name| format!("--agent={name}").into()));
        let pins = self.system.pins().into_iter().take_while(|word| word != "--git");
        words.extend(["--".to_owned()].into_iter().chain(pins).map(OsString::from));
        let path = env::join_paths(self.plan.trusted_path())?;
        if !self.tier.exists() {
            let (system, lender) =
                (self.system.clone(), at_socket(&self.tier, UnixListener::bind)?);
            thread::spawn(move || tier::lend(&system, &lender));
        }
        let (listener, caller) = (OwnedFd::from(listener.try_clone()?), OwnedFd::from(caller));
        Ok(Confined::new(&self.plan, None, words)?.run(|clerk| {
            clerk.stdin(listener).stdout(caller).env("PATH", path);
            clerk.env(tier::VARIABLE, self.tier.file_name().unwrap_or_default());
        })?)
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
