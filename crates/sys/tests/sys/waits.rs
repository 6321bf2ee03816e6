use std::io::{ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use vetogate_sys::child::Run;
use vetogate_sys::{Channel, Lock, watchdog};

use crate::scratch;

const BRIEF: Duration = Duration::from_millis(100);
const AMPLE: Duration = Duration::from_mins(1);

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

#[test]
fn a_held_lock_is_given_up_on_and_is_free_once_dropped() {
    let (home, _) = scratch();
    let path = home.path().join("lock");
    let held = Lock::take(&path).unwrap();
    assert!(Lock::is_held(&path));
    let error = Lock::take_within(&path, BRIEF).unwrap_err();
    assert!(error.to_string().contains("another process has held it"), "{error}");
    drop(held);
    let _again = Lock::take(&path).unwrap();
}

#[test]
fn a_child_is_stopped_at_its_deadline_though_it_ignores_being_told_to() {
    for script in ["sleep 1000", "trap '' TERM; sleep 1000", "exec >&- 2>&-; sleep 1000"] {
        assert_eq!(Run::new(&mut shell(script), BRIEF).output().unwrap().status, None);
    }
}

#[test]
fn a_child_that_leaves_its_pipes_to_another_process_is_not_waited_for() {
    let output = Run::new(&mut shell("sleep 90 & echo done"), AMPLE).output().unwrap();
    assert!(output.succeeded() && output.text().trim() == "done", "{output:?}");
}

#[test]
fn more_input_than_a_pipe_holds_comes_back_whole_or_is_left_unread() {
    let input = vec![b'x'; 1 << 20];
    assert_eq!(Run::new(&mut shell("cat"), AMPLE).input(&input).output().unwrap().stdout, input);
    assert!(Run::new(&mut shell("true"), AMPLE).input(&input).output().unwrap().succeeded());
}

#[test]
fn endless_output_is_an_error_at_its_limit() {
    assert!(Run::new(&mut shell("cat /dev/zero"), AMPLE).at_most(1 << 16).output().is_err());
}

#[test]
fn a_message_that_trickles_in_for_ever_is_given_up_on() {
    let (ours, mut theirs) = UnixStream::pair().unwrap();
    thread::spawn(move || {
        while theirs.write_all(b" ").is_ok() {
            thread::sleep(BRIEF / 10);
        }
    });
    let error = Channel::new(ours).unwrap().receive::<String>(BRIEF).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TimedOut);
}

#[test]
fn the_watchdog_ends_a_process_that_hangs_with_the_code_that_blocks() {
    if env::var_os("IN_CHILD").is_some() {
        watchdog::start(Duration::from_secs(1), 2);
        thread::sleep(AMPLE);
        return;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.arg("the_watchdog_ends").env("IN_CHILD", "1").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("it is blocked"));
}
