//! Times an ask as scopes and the log grow, and weighs what a batch of approvals adds to the log:
//! `cargo bench --bench decisions`.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]
#![allow(unused, reason = "the tests' helpers do more than is needed here")]
#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use vetogate_authority::{Checkpoint, Log, LogEntry, LogStatus};
use vetogate_requests::{Choice, Reach, Reply};
use vetogate_sign::{Content, RequestBody};

use crate::support::approvals::{ApprovalFixture, PUSH};
use crate::support::run;

const ROUNDS: usize = 41;
const BATCH: usize = 200;
/// `/bin/true`, an ask at the host's prompt, an ask that is filed, and a call that a scope covers.
const COLUMNS: [&str; 4] = ["/bin/true", "at the prompt", "filed", "in a scope"];
const COVERED: &str = "npm publish";
const FOR_A_DAY: Reply =
    Reply::Approve { reach: Reach::For(Duration::from_hours(24)), arguments: None };

fn measure(fixture: &ApprovalFixture, state: &str) {
    let tasks: [&dyn Fn(); 4] = [
        &|| drop(run(&mut fixture.world.command("/bin/true"), b"").succeeded()),
        &|| fixture.world.bash(PUSH).asks("git.push"),
        &|| fixture.bash(PUSH).denies("waits for a signature"),
        &|| assert_ne!(fixture.bash(COVERED).verdict, "deny"),
    ];
    let mut times = COLUMNS.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for (task, times) in tasks.iter().zip(&mut times) {
            let start = Instant::now();
            task();
            times.push(start.elapsed());
        }
    }
    let medians = times.map(|mut times| {
        times.sort();
        format!("{:>15.1?}", times[ROUNDS / 2])
    });
    println!("{state:<36}{}", medians.concat());
}

/// Approves scopes in one statement. Half are for other branches, and half for this very push in
/// other sessions.
fn approve_scopes(fixture: &ApprovalFixture, push: &RequestBody, indices: Range<usize>) {
    let choice = |index: usize| {
        let mut shown = RequestBody { session: Some(format!("session {index}")), ..push.clone() };
        let reply = if index.is_multiple_of(2) {
            shown.scopes[0].target += &index.to_string();
            let Content::Call { input, .. } = &mut shown.content else { panic!() };
            input["command"] = format!("{PUSH}{index}").into();
            FOR_A_DAY
        } else {
            Reply::Approve { reach: Reach::Session, arguments: None }
        };
        Choice { number: fixture.requests.file(&shown).unwrap(), reply, feedback: None }
    };
    let statement = fixture.requests.draft(&Vec::from_iter(indices.map(choice))).unwrap();
    fixture.requests.submit(&fixture.key.sign(statement).unwrap()).unwrap();
}

fn size_of(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| size_of(&entry.unwrap().path())).sum(),
        Err(_) => fs::metadata(path).map_or(0, |file| file.len()),
    }
}

fn main() {
    let fixture = ApprovalFixture::new("");
    let system = fixture.world.system();
    let push = fixture.requests.queue().unwrap().get(fixture.ask(PUSH)).unwrap().shown;
    fixture.decide(fixture.ask(COVERED), FOR_A_DAY, None);
    println!("{:<36}{}", "median", COLUMNS.map(|it| format!("{it:>15}")).concat());
    measure(&fixture, "1 scope");

    let logged = || size_of(&system.state.log()) + size_of(&system.state.statements());
    let (mut count, mut added) = (0, 0);
    for goal in [BATCH, 1000, 10_000] {
        while count < goal {
            let before = logged();
            approve_scopes(&fixture, &push, count..count + BATCH);
            (count, added) = (count + BATCH, added.max(logged() - before));
        }
        measure(&fixture, &format!("{goal} scopes"));
    }

    let (log, stop) = (Log::new(&system), LogEntry::new(Checkpoint::Hook, PUSH, LogStatus::Asked));
    while log.append(&stop).unwrap() < 1_000_000 {}
    measure(&fixture, "10000 scopes, a million-line log");
    println!("{BATCH} approvals at once add at most {added} bytes, with their shared statement");
}
