//! What the broker runs for a sandbox: the hook, or one of the agent's commands.
//!
//! It can write the state, so nothing that a caller sends may choose a program or steer one.

use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Command;
use std::{env, io};

use vetogate_broker::{BrokerRequest, BrokerTask, CALLER_PREFIX};
use vetogate_hosts::{Host, PROMPT_VARIABLE};
use vetogate_sys::System;

/// The agent's commands that need the state, and start no program of the caller's choosing.
const BROKERED: [&str; 12] = [
    "ask",
    "beat",
    "board",
    "decisions",
    "grants",
    "log",
    "override",
    "propose",
    "requests",
    "sanitize",
    "show",
    "submit",
];

/// Whether the hook reads this variable about its client. None names a program or a place of ours.
fn is_clients(variable: &str) -> bool {
    Host::ALL.iter().any(|host| variable.starts_with(host.protocol().variable_prefix))
}

/// Whether the broker runs `vetogate` with these arguments.
pub(crate) fn is_brokered(arguments: &[String]) -> bool {
    let mut words = arguments.iter().map(String::as_str).filter(|word| !word.starts_with('-'));
    match (words.next(), words.next()) {
        (Some("plan"), verb) => verb == Some("submit"),
        (Some("internal"), verb) => verb == Some("production"),
        (command, _) => command.is_some_and(|command| BROKERED.contains(&command)),
    }
}

/// Serves until the socket fails. Standard input is that socket, and standard output its first caller.
pub fn serve(system: &System, agent: Option<&str>) -> io::Result<()> {
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let first = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    let callers = [first].into_iter().chain(listener.incoming().map_while(Result::ok));
    vetogate_broker::serve(callers, |request| command_for(request, system, agent));
    Ok(())
}

fn command_for(
    request: BrokerRequest,
    system: &System,
    agent: Option<&str>,
) -> io::Result<Command> {
    let own = env::current_exe()?;
    let mut command = match request.task {
        BrokerTask::Hook { host, has_prompt } => {
            let mut hook = Command::new(own.with_file_name("vetogate-hook"));
            hook.arg(host.id()).args(agent.into_iter().flat_map(|name| ["--agent", name]));
            hook.args(system.pins()).env(PROMPT_VARIABLE, has_prompt.to_string());
            for (name, value) in request.variables {
                if is_clients(&name) && !name.contains('=') {
                    hook.env(&name, &value);
                }
                hook.env(format!("{CALLER_PREFIX}{name}"), value);
            }
            hook
        }
        BrokerTask::Command(arguments) => {
            if !is_brokered(&arguments) {
                return Err(io::Error::other("that command is not run for a sandbox"));
            }
            let mut command = Command::new(&own);
            command.args(arguments).env(vetogate_ship::review::CONFINER_VARIABLE, &own);
            command
        }
    };
    command.current_dir(request.folder);
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::is_brokered;

    #[test]
    fn only_an_agents_own_commands_are_brokered() {
        let is_run = |line: &str| is_brokered(&Vec::from_iter(line.split(' ').map(String::from)));
        for line in ["ask --file -", "-y log", "plan submit a.md", "internal production ran a"] {
            assert!(is_run(line), "{line}");
        }
        for line in ["approve 1", "plan revoke 1", "internal enter -- sh", "internal", "run -- log"]
        {
            assert!(!is_run(line), "{line}");
        }
    }
}
