//! What stays outside while a command runs confined: it passes on signals, and starts the broker.

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, io, thread};

use rustix::process::{Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use vetogate_broker::AGENT_VARIABLE;
use vetogate_ship::private::SOCKET_VARIABLE;
use vetogate_sys::{Id, System, channel, files};

use crate::{AccessRules, Confined, Error, Sandbox, private_index};

#[derive(Clone)]
pub struct Supervisor {
    pub system: System,
    /// The manifest whose rights the sandbox has.
    pub agent: Option<String>,
    /// Called when the broker cannot be started. The command runs on, and its calls are blocked.
    pub on_broker_failure: fn(Error),
}

/// Removes the socket's file.
struct Socket(PathBuf);

impl Drop for Socket {
    fn drop(&mut self) {
        let _ = files::remove(&self.0);
    }
}

impl Supervisor {
    /// Runs the command to its end, and returns its exit code.
    pub fn run(&self, sandbox: &Sandbox, command: Vec<OsString>) -> Result<u8, Error> {
        let folder = files::resolved(self.system.state.sandboxes().as_ref());
        let socket = Socket(folder.join(format!("{:.16}", Id::random()?.to_string())));
        let listener = channel::listen(&socket.0).map_err(Error::Socket)?;
        let confined = Arc::new(Confined::new(&sandbox.rules, Some(&socket.0), command)?);
        let index_socket = Socket(socket.0.with_extension("tier"));
        let launcher = BrokerLauncher {
            supervisor: self.clone(),
            rules: sandbox.broker.clone(),
            listener,
            index_socket: index_socket.0.clone(),
        };
        thread::spawn(move || launcher.launch_on_demand());
        pass_on_signals(confined.clone())?;
        confined.run(|command| {
            let agent = (AGENT_VARIABLE, self.agent.clone().map(OsString::from));
            for (name, value) in sandbox.variables.clone().into_iter().chain([agent]) {
                match value {
                    Some(value) => command.env(name, value),
                    None => command.env_remove(name),
                };
            }
        })
    }
}

struct BrokerLauncher {
    supervisor: Supervisor,
    /// The broker has a sandbox of its own.
    rules: AccessRules,
    listener: UnixListener,
    /// Where the broker gets the index of private passages.
    index_socket: PathBuf,
}

impl BrokerLauncher {
    /// Most commands never need a broker, so the first caller starts it, and the next if it ends.
    fn launch_on_demand(&self) {
        for caller in self.listener.incoming().flatten() {
            if let Err(error) = self.launch(caller) {
                (self.supervisor.on_broker_failure)(error);
            }
        }
    }

    /// The broker's `PATH` holds no folder in which the confined program could plant a `git`.
    fn launch(&self, caller: UnixStream) -> Result<u8, Error> {
        let Supervisor { system, agent, .. } = self.supervisor.clone();
        let mut words =
            vec![env::current_exe()?.into(), OsString::from("internal"), "broker".into()];
        words.extend(agent.map(|name| format!("--agent={name}").into()));
        let pins = system.pins().into_iter().take_while(|word| word != "--git");
        words.extend(["--".to_owned()].into_iter().chain(pins).map(OsString::from));
        let path = env::join_paths(self.rules.trusted_path()).map_err(io::Error::other)?;
        if !self.index_socket.exists() {
            let listener = channel::listen(&self.index_socket).map_err(Error::Socket)?;
            thread::spawn(move || private_index::serve(&system, &listener));
        }
        let (listener, caller) = (OwnedFd::from(self.listener.try_clone()?), OwnedFd::from(caller));
        let index_socket = self.index_socket.file_name().unwrap_or_default();
        Confined::new(&self.rules, None, words)?.run(|broker| {
            broker.stdin(listener).stdout(caller).env("PATH", path);
            broker.env(SOCKET_VARIABLE, index_socket);
        })
    }
}

/// A terminal sends its own signals to the command too, so those are ignored here.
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
