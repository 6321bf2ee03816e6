//! 2,000 remote agents on loopback: `cargo bench --bench relay`. Linux only.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]
#![allow(unused, reason = "the tests' helpers do more than is needed here")]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

#[path = "../tests/support/mod.rs"]
mod support;

use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use vetogate_queue::Location;
use vetogate_sys::System;
use vetogate_test_database::Database;

use crate::support::servers::{Server, load_test};

const AGENTS: usize = 2000;

fn peak_mebibytes(server: &Server) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}

fn measure(name: &str, postgres: Option<Database>, count: usize) {
    let home = tempfile::tempdir().unwrap();
    let sqlite = Location::Sqlite(System::in_home(home.path()).unwrap().state.queue());
    let location = postgres.as_ref().map_or(&sqlite, |database| &database.location);
    let servers: Vec<_> = (0..count).map(|_| Server::start(home.path(), location, 0)).collect();
    let kill_others = || servers[1..].iter().for_each(|server| server.signal(Signal::KILL));
    let delays = load_test(location, &servers, AGENTS, kill_others);
    let [median, tail, worst] = [50, 99, 100].map(|rank| delays[AGENTS * rank / 100 - 1]);
    let peak = peak_mebibytes(&servers[0]);
    println!("{name:<36}{peak:>6.1} MiB{median:>10.1?}{tail:>10.1?}{worst:>10.1?}");
}

fn main() {
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    let heading = format!("{AGENTS} agents");
    println!("{heading:<36}{:>10}{:>10}{:>10}{:>10}", "peak", "median", "p99", "worst");
    measure("SQLite", None, 1);
    measure("PostgreSQL", Some(Database::postgres()), 1);
    measure("PostgreSQL, one of two is killed", Some(Database::postgres()), 2);
    println!("No request was lost, filed twice or decided twice.");
}
