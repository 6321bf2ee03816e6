//! What this executable does when it finds itself in a sandbox.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use signal_hook::consts::{SIGINT, SIGQUIT};
use vetogate_gate::forward::{self, AGENT_VARIABLE, Output, Task};
use vetogate_sys::{System, files};

use super::Args;
use crate::terminal::Exit;

/// The agent's commands that need the state, and start no program of the caller's choosing.
const FOR_CLERK: [&str; 13] = [
    "ask",
    "beat",
    "board",
    "decisions",
    "grants",
    "log",
    "override",
    "production",
    "propose",
    "requests",
    "sanitize",
    "show",
    "submit",
];
/// More than any of them takes.
const MOST_INPUT_BYTES: usize = 16 << 20;

pub(super) fn is_for_clerk(arguments: &[String]) -> bool {
    let mut words = arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-'));
    match (words.next(), words.next()) {
        (Some("plan"), verb) => verb == Some("submit"),
        (command, _) => command.is_some_and(|command| FOR_CLERK.contains(&command)),
    }
}

/// In a sandbox, has the clerk run this process's command and exits with its code.
pub fn forward() -> Result<()> {
    let arguments: Result<Vec<_>, _> = env::args_os().skip(1).map(OsString::into_string).collect();
    let Some(arguments) = arguments.ok().filter(|it| is_for_clerk(it)) else { return Ok(()) };
    let Some(socket) = System::from_env().ok().as_ref().and_then(forward::socket) else {
        return Ok(());
    };
    let mut input = Vec::new();
    if arguments.iter().any(|word| word == "-" || word.ends_with("=-")) {
        input = files::read_all(io::stdin(), MOST_INPUT_BYTES).context("cannot use the input")?;
    }
    let code = forward::send(&socket, Task::Command(arguments), &input, |output| match output {
        Output::Stdout(text) => io::stdout().write_all(text.as_bytes()),
        Output::Stderr(text) => io::stderr().write_all(text.as_bytes()),
        Output::Exit(_) => Ok(()),
    });
    let code = code.context("`vetogate run` does not answer")?;
    io::stdout().flush()?;
    std::process::exit(code.into())
}

/// `vetogate run` inside `vetogate run`: the command is confined already.
pub(super) fn run_as_it_is(args: &Args) -> Result<Exit> {
    let is_same = args.agent.is_none() || args.agent == env::var(AGENT_VARIABLE).ok();
    ensure!(
        is_same && !args.offline && !args.command.is_empty() && !args.dry_run,
        "this is a sandbox already, and its rights cannot be changed from inside"
    );
    become_command(&args.command)
}

pub(super) fn become_command(words: &[OsString]) -> Result<Exit> {
    // A signal with a handler has its default action again after `exec`. An ignored one has not.
    for signal in [SIGINT, SIGQUIT] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    let (program, arguments) = words.split_first().context("no command was given")?;
    Err(Command::new(program).args(arguments).exec())
        .with_context(|| format!("cannot run {}", program.display()))
}
