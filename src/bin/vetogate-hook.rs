//! What a host starts before and after every tool call.

use std::io::{self, Write};

use vetogate_gate::hook::{failure, respond};
use vetogate_hosts::Reply;

fn main() {
    // Some hosts run the call when a hook merely crashes.
    std::panic::set_hook(Box::new(|panic| finish(&failure(panic))));
    finish(&respond(std::env::args_os().skip(1), io::stdin()));
}

fn finish(reply: &Reply) -> ! {
    if !reply.stdout.is_empty() {
        let mut stdout = io::stdout();
        if let Err(error) = stdout.write_all(reply.stdout.as_bytes()).and_then(|()| stdout.flush())
        {
            finish(&failure(&error));
        }
    }
    // The exit code blocks the call even where the reason cannot be written.
    let _ = io::stderr().write_all(reply.stderr.as_bytes());
    std::process::exit(reply.code.into())
}
