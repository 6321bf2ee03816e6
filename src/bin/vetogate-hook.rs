//! What a host starts before and after every tool call.

use vetogate_gate::hook::{block_on_panic, finish, respond};

fn main() {
    block_on_panic();
    finish(&respond(std::env::args_os().skip(1), std::io::stdin()));
}
