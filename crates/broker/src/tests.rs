#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{env, fs};

use rustix::process::{Pid, test_kill_process};
use tempfile::TempDir;
use vetogate_sys::{Channel, Version, channel, watchdog};

use crate::client::receive_replies;
use crate::protocol::BrokerReply;
use crate::server::answer;
use crate::{BrokerRequest, BrokerTask, OutputStream, send, serve};

const SHORT: Duration = Duration::from_millis(20);
const LONG: Duration = Duration::from_secs(60);

fn pair() -> [Channel; 2] {
    <[_; 2]>::from(UnixStream::pair().unwrap()).map(|end| Channel::new(end).unwrap())
}

fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script]);
    shell
}

/// A caller whose request has been sent, and the thread that runs `script` for it.
fn call(folder: &Path, script: &'static str, heartbeat: Duration) -> (Channel, JoinHandle<()>) {
    let [ours, theirs] = pair();
    let (task, folder) = (BrokerTask::Command(Vec::new()), folder.to_owned());
    ours.send(&BrokerRequest { version: Version, task, folder, variables: vec![], input_bytes: 0 })
        .unwrap();
    let command_for = move |request: BrokerRequest| {
        let mut command = shell(script);
        command.current_dir(request.folder);
        Ok(command)
    };
    (ours, thread::spawn(move || answer(theirs, heartbeat, command_for)))
}

#[test]
fn the_input_reaches_the_command_and_its_output_and_code_come_back() {
    let folder = TempDir::new().unwrap();
    let socket = folder.path().join("socket");
    let listener = channel::listen(&socket).unwrap();
    let command_for = |_| Ok(shell("cat; printf oops >&2; exit 3"));
    thread::spawn(move || serve(listener.incoming().flatten(), command_for));

    let input = "a line\n".repeat(20_000);
    let mut printed = [String::new(), String::new()];
    let code = send(&socket, BrokerTask::Command(Vec::new()), input.as_bytes(), |stream, text| {
        printed[stream as usize] += text;
        Ok(())
    });
    assert_eq!((code.unwrap(), printed), (3, [input, "oops".to_owned()]));
}

#[test]
fn heartbeats_come_for_as_long_as_a_silent_command_runs() {
    let folder = TempDir::new().unwrap();
    let (mut broker, _) = call(folder.path(), "until [ -e go ]; do sleep 0.01; done", SHORT);
    for _ in 0..5 {
        assert_eq!(broker.receive::<BrokerReply>(LONG).unwrap(), BrokerReply::Heartbeat);
    }
    fs::write(folder.path().join("go"), "").unwrap();
    assert_eq!(receive_replies(&mut broker, LONG, |_, _| Ok(())).unwrap(), 0);
}

#[test]
fn a_silent_broker_and_one_that_is_gone_are_errors() {
    let [mut broker, silent] = pair();
    let mut failure = || receive_replies(&mut broker, SHORT, |_, _| Ok(())).unwrap_err().kind();
    assert_eq!(failure(), ErrorKind::TimedOut);
    drop(silent);
    assert_eq!(failure(), ErrorKind::UnexpectedEof);
}

#[test]
fn a_command_that_ignores_being_told_to_stop_still_ends_with_its_caller() {
    let script = "trap '' TERM; echo $$; exec sleep 600";
    let (mut broker, server) = call(Path::new("/"), script, SHORT);
    let id = loop {
        if let BrokerReply::Output(OutputStream::Stdout, line) = broker.receive(LONG).unwrap() {
            break Pid::from_raw(line.trim().parse().unwrap()).unwrap();
        }
    };
    drop(broker);
    server.join().unwrap();
    assert!(test_kill_process(id).is_err());
}

#[test]
fn a_process_that_the_command_leaves_running_does_not_hold_up_the_answer() {
    let folder = TempDir::new().unwrap();
    let script = "(while [ -d \"$PWD\" ]; do sleep 0.05; done) & exit 4";
    let (mut broker, _) = call(folder.path(), script, SHORT);
    assert_eq!(receive_replies(&mut broker, LONG, |_, _| Ok(())).unwrap(), 4);
}

/// The watchdog ends its whole process, so this runs itself in another.
#[test]
fn a_heartbeat_postpones_the_watchdog() {
    let Some(case) = env::var_os("IN_CHILD") else {
        let children = ["heartbeat", "silence"].map(|case| {
            let mut child = Command::new(env::current_exe().unwrap());
            child.arg("a_heartbeat_postpones_the_watchdog").env("IN_CHILD", case);
            thread::spawn(move || child.output().unwrap().status.code())
        });
        return assert_eq!(children.map(|child| child.join().unwrap()), [Some(0), Some(2)]);
    };
    let [mut broker, theirs] = pair();
    if case == "heartbeat" {
        theirs.send(&BrokerReply::Heartbeat).unwrap();
    }
    watchdog::start(Duration::from_secs(1), 2);
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(1500));
        theirs.send(&BrokerReply::Exit(0))
    });
    assert_eq!(receive_replies(&mut broker, LONG, |_, _| Ok(())).unwrap(), 0);
}
