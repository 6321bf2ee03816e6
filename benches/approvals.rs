//! Times the way from a signature to the waiting hook's answer, and `vetogate requests`, with no
//! history and with 100,000 past requests: `cargo bench --bench approvals`.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]
#![allow(unused, reason = "the tests' helpers do more than is needed here")]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

#[path = "../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use vetogate_requests::Reply;

use crate::support::approvals::{ApprovalFixture, PUSH, finish};

const ROUNDS: usize = 41;
const TASKS: [&str; 2] = ["signature to answer", "vetogate requests"];

const HISTORY: &str = include_str!("../crates/queue/benches/history.sql");
const RUN_SQL: &str =
    "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";

/// The sorted times of each task. `first` is the next request's number.
fn measure(fixture: &ApprovalFixture, first: u64) -> [Vec<Duration>; 2] {
    let mut times = TASKS.map(|_| Vec::new());
    for number in (first..).take(ROUNDS) {
        let mut hook = fixture.start(PUSH);
        drop(hook.stdin.take());
        fixture.until_awaited(number);

        let start = Instant::now();
        fixture.world.vetogate(&["requests"]).succeeded();
        times[1].push(start.elapsed());

        let signed = fixture.signed(&fixture.key, number, Reply::APPROVE, None);
        let start = Instant::now();
        fixture.requests.submit(&signed).unwrap();
        finish(hook).allows("");
        times[0].push(start.elapsed());
    }
    times.iter_mut().for_each(|times| times.sort());
    times
}

fn main() {
    let fixture = ApprovalFixture::new("[approvals]\ninbox = \"always\"\n");
    let empty = measure(&fixture, 1);
    let mut fill = fixture.world.command("python3");
    fill.args(["-c", RUN_SQL]).arg(fixture.world.system().state.queue()).arg(HISTORY);
    support::run(&mut fill, b"").succeeded();
    let full = measure(&fixture, 101_001);
    println!("{:<22}{:>10}{:>10}{:>8}{:>10}", "median", "empty", "100,000", "ratio", "slowest");
    for ((task, empty), full) in TASKS.iter().zip(empty).zip(full) {
        let (slowest, empty, full) = (full[ROUNDS - 1], empty[ROUNDS / 2], full[ROUNDS / 2]);
        let ratio = full.div_duration_f64(empty);
        println!("{task:<22}{empty:>10.1?}{full:>10.1?}{ratio:>8.1}{slowest:>10.1?}");
    }
}
