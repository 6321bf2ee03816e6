//! The clerk answers the sandbox's socket, by running the hook or one of the agent's commands.
//!
//! It can write the state, so nothing that a caller sends may choose a program or steer one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use vetogate_gate::forward::{CALLERS, Letter, Output, Task};
use vetogate_gate::hook::MAX_PAYLOAD_BYTES;
use vetogate_hosts::PROMPT_VARIABLE;
use vetogate_sys::System;

use super::inside::is_for_clerk;
use crate::terminal::Exit;

const MOST_LETTER_BYTES: u64 = 4 << 20;
const MOST_CALLERS: usize = 256;
const WRITING: Duration = Duration::from_secs(30);
/// What the hook reads about its client. These name no program and no place of ours.
const OF_THE_CLIENT: [&str; 3] = ["CLAUDE", "CODEX_", "GEMINI_"];

/// Standard input is the socket, and standard output its first caller.
pub fn serve(system: &System, agent: Option<String>) -> Result<Exit> {
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let first = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    let (callers, agent) = (&AtomicUsize::new(0), agent.as_deref());
    thread::scope(|scope| {
        for caller in [first].into_iter().chain(listener.incoming().map_while(Result::ok)) {
            if callers.fetch_add(1, Ordering::Relaxed) >= MOST_CALLERS {
                finish(&caller, Err(anyhow::anyhow!("over {MOST_CALLERS} calls are under way")));
                callers.fetch_sub(1, Ordering::Relaxed);
                continue;
            }
            scope.spawn(move || {
                finish(&caller, attend(system, agent, &caller));
                callers.fetch_sub(1, Ordering::Relaxed);
            });
        }
    });
    Ok(Exit::Refused)
}

/// A caller that is gone needs no answer.
fn finish(caller: &UnixStream, ended: Result<u8>) {
    let code = ended.unwrap_or_else(|error| {
        let _ = tell(caller, &Output::Stderr(format!("error: {error:#}\n")));
        Exit::Refused as u8
    });
    let _ = (tell(caller, &Output::Exit(code)), caller.shutdown(std::net::Shutdown::Both));
}

fn tell(mut caller: &UnixStream, output: &Output) -> io::Result<()> {
    caller.write_all((serde_json::to_string(output)? + "\n").as_bytes())
}

fn attend(system: &System, agent: Option<&str>, caller: &UnixStream) -> Result<u8> {
    caller.set_read_timeout(Some(WRITING))?;
    let (mut reader, mut line, mut input) = (BufReader::new(caller), Vec::new(), Vec::new());
    reader.by_ref().take(MOST_LETTER_BYTES).read_until(b'\n', &mut line)?;
    let letter: Letter = serde_json::from_slice(&line).context("the call cannot be read")?;
    ensure!(letter.input_bytes <= MAX_PAYLOAD_BYTES, "the input is larger than 256 MiB");
    reader.take(letter.input_bytes).read_to_end(&mut input)?;
    caller.set_read_timeout(None)?;

    let mut command = command_for(letter, system, agent)?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn().context("cannot start Vetogate in that folder")?;
    let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), stderr) = streams.context("it has no streams")?;
    let (group, writer, has_ended) =
        (Pid::from_child(&child), Mutex::new(caller), AtomicBool::new(false));
    let pass_on = |stream: &mut dyn Read, wrap: fn(String) -> Output| {
        let (mut lines, mut line) = (BufReader::new(stream), Vec::new());
        while lines.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            let output = wrap(String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned());
            let _ = writer.lock().map(|caller| tell(&caller, &output));
        }
    };
    thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(&input));
        // The inbox must not go on saying that an agent waits, once it has hung up.
        scope.spawn(|| {
            let _ = io::copy(&mut &*caller, &mut io::sink());
            if !has_ended.load(Ordering::Relaxed) {
                let _ = kill_process_group(group, Signal::TERM);
            }
        });
        let errors = scope.spawn(|| pass_on(&mut { stderr }, Output::Stderr));
        pass_on(&mut { stdout }, Output::Stdout);
        let _ = errors.join();
        has_ended.store(true, Ordering::Relaxed);
        let _ = caller.shutdown(std::net::Shutdown::Read);
    });
    Ok(child.wait()?.code().context("a signal ended it")? as u8)
}

fn command_for(letter: Letter, system: &System, agent: Option<&str>) -> Result<Command> {
    let own = env::current_exe()?;
    let mut command = match letter.task {
        Task::Hook { host, has_prompt } => {
            let mut hook = Command::new(own.with_file_name("vetogate-hook"));
            hook.arg(host.id()).args(agent.into_iter().flat_map(|name| ["--agent", name]));
            hook.args(system.pins()).env(PROMPT_VARIABLE, has_prompt.to_string());
            for (name, value) in letter.variables {
                if OF_THE_CLIENT.iter().any(|start| name.starts_with(start)) && !name.contains('=')
                {
                    hook.env(&name, &value);
                }
                hook.env(format!("{CALLERS}{name}"), value);
            }
            hook
        }
        Task::Command(arguments) => {
            ensure!(is_for_clerk(&arguments), "that command is not run for a sandbox");
            let mut command = Command::new(&own);
            command.args(arguments).env(vetogate_ship::review::CONFINER_VARIABLE, &own);
            command
        }
    };
    command.current_dir(letter.folder);
    Ok(command)
}
