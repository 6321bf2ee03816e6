//! The hook's process: however it ends, the host gets a reply.

use std::io::{self, Write};
use std::time::Duration;

use vetogate_hosts::Reply;
use vetogate_sys::watchdog;

use crate::error::failure;
use crate::respond::respond;

/// What the hook gets for a call, beyond any wait for a person.
const TIMEOUT: Duration = Duration::from_mins(1);

/// Answers the payload on standard input, and exits.
pub fn run() -> ! {
    block_on_panic();
    watchdog::start(TIMEOUT, Reply::BLOCKING_CODE);
    let reply = respond(std::env::args_os().skip(1), io::stdin());
    finish(&reply.unwrap_or_else(|error| failure(&error)))
}

/// Some hosts run the call when a hook merely crashes.
fn block_on_panic() {
    std::panic::set_hook(Box::new(|panic| finish(&failure(panic))));
}

/// Prints the reply and exits with its code.
fn finish(reply: &Reply) -> ! {
    if !reply.stdout.is_empty() {
        let mut stdout = io::stdout();
        let sent = stdout.write_all(reply.stdout.as_bytes()).and_then(|()| stdout.flush());
        if let Err(error) = sent {
            finish(&failure(&error));
        }
    }
    // The exit code blocks the call even where the reason cannot be written.
    let _ = io::stderr().write_all(reply.stderr.as_bytes());
    std::process::exit(reply.code.into())
}

#[cfg(test)]
#[allow(clippy::disallowed_methods, reason = "this is not shipped")]
mod tests {
    use std::env;
    use std::process::Command;

    #[test]
    fn a_panic_blocks_the_call() {
        if env::var_os("IN_CHILD").is_some() {
            super::block_on_panic();
            panic!("a fault");
        }
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child.arg("a_panic_blocks_the_call").env("IN_CHILD", "1").output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(said.contains("it is blocked") && said.contains("a fault"), "{said}");
    }
}
