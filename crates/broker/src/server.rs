//! The end of the socket that is outside: it runs one command for each caller.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use vetogate_sys::Channel;

use crate::protocol::{BrokerReply, BrokerRequest, HEARTBEAT, OutputStream};

const MOST_REQUEST_BYTES: usize = 4 << 20;
/// The largest payload that the hook takes.
const MOST_INPUT_BYTES: u64 = 256 << 20;
const MOST_CALLERS: usize = 256;
/// How long a caller may take to send its request, and again its input.
const RECEIVE_TIMEOUT: Duration = Duration::from_secs(30);
/// Beyond this many unsent lines, the command has to wait for its caller.
const QUEUED_LINES: usize = 64;
const FAILED: u8 = 1;

/// Answers each caller on a thread of its own. `command_for` says what to run, or why not.
pub fn serve(
    callers: impl Iterator<Item = UnixStream>,
    command_for: impl Fn(BrokerRequest) -> io::Result<Command> + Sync,
) {
    let (active, command_for) = (&AtomicUsize::new(0), &command_for);
    thread::scope(|scope| {
        for caller in callers.flat_map(Channel::new) {
            if active.load(Ordering::Relaxed) >= MOST_CALLERS {
                let busy = format!("over {MOST_CALLERS} calls are under way");
                finish(&caller, Err(io::Error::other(busy)));
                continue;
            }
            active.fetch_add(1, Ordering::Relaxed);
            scope.spawn(move || {
                answer(caller, HEARTBEAT, command_for);
                active.fetch_sub(1, Ordering::Relaxed);
            });
        }
    });
}

pub(crate) fn answer(
    caller: Channel,
    heartbeat: Duration,
    command_for: impl Fn(BrokerRequest) -> io::Result<Command>,
) {
    let mut caller = caller.at_most(MOST_REQUEST_BYTES);
    let code = receive(&mut caller)
        .and_then(|(request, input)| run(command_for(request)?, input, &caller, heartbeat));
    finish(&caller, code);
}

fn receive(caller: &mut Channel) -> io::Result<(BrokerRequest, Vec<u8>)> {
    let unreadable = |error| io::Error::other(format!("the call cannot be read: {error}"));
    let request: BrokerRequest = caller.receive(RECEIVE_TIMEOUT).map_err(unreadable)?;
    if request.input_bytes > MOST_INPUT_BYTES {
        return Err(io::Error::other("the input is larger than 256 MiB"));
    }
    let input = caller.receive_bytes(request.input_bytes, RECEIVE_TIMEOUT).map_err(unreadable)?;
    Ok((request, input))
}

/// Errors in sending are ignored, since a caller that is gone needs no answer.
fn finish(caller: &Channel, code: io::Result<u8>) {
    let code = code.unwrap_or_else(|error| {
        let _ =
            caller.send(&BrokerReply::Output(OutputStream::Stderr, format!("error: {error}\n")));
        FAILED
    });
    let _ = (caller.send(&BrokerReply::Exit(code)), caller.stream().shutdown(Shutdown::Both));
}

/// What the threads around a running command report.
enum CommandEvent {
    Line(OutputStream, String),
    StreamClosed,
    Exited,
    CallerGone,
}

fn run(
    mut command: Command,
    input: Vec<u8>,
    caller: &Channel,
    heartbeat: Duration,
) -> io::Result<u8> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn().map_err(|error| {
        io::Error::other(format!("cannot start Vetogate in that folder: {error}"))
    })?;
    let group = Pid::from_child(&child);
    let relayed = watch(&mut child, input, caller).and_then(|events| {
        // The inbox must not go on saying that an agent waits, once that agent has hung up.
        relay(&events, caller, heartbeat).inspect_err(|_| {
            let _ = kill_process_group(group, Signal::TERM);
            let start = Instant::now();
            let next = || events.recv_timeout(heartbeat.checked_sub(start.elapsed())?).ok();
            std::iter::from_fn(next).find(|event| matches!(event, CommandEvent::Exited));
        })
    });
    if relayed.is_err() {
        let _ = kill_process_group(group, Signal::KILL);
    }
    // It has exited or been killed, so this returns at once.
    let status = child.wait()?;
    relayed?;
    status.code().map(|code| code as u8).ok_or_else(|| io::Error::other("a signal ended it"))
}

/// Sends on what the command prints until it has ended, and a heartbeat whenever it is silent.
fn relay(events: &Receiver<CommandEvent>, caller: &Channel, heartbeat: Duration) -> io::Result<()> {
    let (mut open_streams, mut has_exited) = (2, false);
    while open_streams > 0 || !has_exited {
        match events.recv_timeout(heartbeat) {
            Ok(CommandEvent::Line(stream, text)) => {
                caller.send(&BrokerReply::Output(stream, text))?
            }
            Ok(CommandEvent::StreamClosed) => open_streams -= 1,
            Ok(CommandEvent::Exited) => has_exited = true,
            // Something that the command left running holds its streams open.
            Err(RecvTimeoutError::Timeout) if has_exited => break,
            Err(RecvTimeoutError::Timeout) => caller.send(&BrokerReply::Heartbeat)?,
            Ok(CommandEvent::CallerGone) | Err(RecvTimeoutError::Disconnected) => {
                return Err(io::Error::other("the caller has hung up"));
            }
        }
    }
    Ok(())
}

/// Starts a thread for each thing that can block. None is joined, so none can hold up the answer.
fn watch(
    child: &mut Child,
    input: Vec<u8>,
    caller: &Channel,
) -> io::Result<Receiver<CommandEvent>> {
    let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), stderr) = streams.ok_or(io::ErrorKind::BrokenPipe)?;
    let (id, mut caller) = (Pid::from_child(child), caller.stream().try_clone()?);
    caller.set_read_timeout(None)?;

    let (sender, events) = sync_channel(QUEUED_LINES);
    thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    report(&sender, move |sender| read_lines(stdout, OutputStream::Stdout, sender))?;
    report(&sender, move |sender| read_lines(stderr, OutputStream::Stderr, sender))?;
    report(&sender, move |_| {
        let _ = io::copy(&mut caller, &mut io::sink());
        CommandEvent::CallerGone
    })?;
    report(&sender, move |_| {
        // The child is not reaped here, so its id stays safe to signal.
        let unreaped = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = retry_on_intr(|| waitid(WaitId::Pid(id), unreaped));
        CommandEvent::Exited
    })?;
    Ok(events)
}

/// Runs `work` on a thread, and sends the event that it ends with.
fn report(
    sender: &SyncSender<CommandEvent>,
    work: impl FnOnce(&SyncSender<CommandEvent>) -> CommandEvent + Send + 'static,
) -> io::Result<()> {
    let sender = sender.clone();
    thread::Builder::new().spawn(move || drop(sender.send(work(&sender)))).map(drop)
}

fn read_lines(
    pipe: impl Read,
    stream: OutputStream,
    sender: &SyncSender<CommandEvent>,
) -> CommandEvent {
    let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
    while pipe.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let _ =
            sender.send(CommandEvent::Line(stream, String::from_utf8_lossy(&line).into_owned()));
        line.clear();
    }
    CommandEvent::StreamClosed
}
