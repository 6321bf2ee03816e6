//! Races and kills.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use vetogate_requests::{Reply, Requests};
use vetogate_sign::Signed;
use vetogate_sys::System;

use crate::support::approvals::{ApprovalFixture, PUSH, finish};

#[test]
fn of_fifty_hooks_that_race_for_one_approval_exactly_one_passes() {
    let fixture = ApprovalFixture::new("");
    fixture.approve(PUSH);
    let mut hooks: Vec<_> = (0..50).map(|_| fixture.start(PUSH)).collect();
    hooks.iter_mut().for_each(|hook| drop(hook.stdin.take()));
    let (passed, others): (Vec<_>, Vec<_>) =
        hooks.into_iter().map(finish).partition(|answer| answer.verdict == "allow");
    assert_eq!(passed.len(), 1);
    others.iter().for_each(|answer| answer.denies("request 2"));
    fixture.world.vetogate(&["log", "verify"]).succeeded();
}

const CHILD: &str = "SUBMIT_IN_HOME";

/// Submits the statements in the home's `statements.json`, and acknowledges each.
fn submit_all(home: &Path) {
    let requests = Requests::new(&System::in_home(home).unwrap());
    let text = fs::read_to_string(home.join("statements.json")).unwrap();
    for signed in serde_json::from_str::<Vec<Signed>>(&text).unwrap() {
        println!("\nbegun");
        println!("done {}", requests.submit(&signed).unwrap()[0].number);
    }
}

#[test]
#[ignore = "slow"]
fn a_kill_while_deciding_loses_nothing_acknowledged_and_leaves_nothing_half_done() {
    if let Some(home) = env::var_os(CHILD) {
        return submit_all(Path::new(&home));
    }
    let fixture = ApprovalFixture::new("");
    let mut shown = fixture.requests.queue().unwrap().get(fixture.ask(PUSH)).unwrap().shown;
    let (mut acknowledged, mut submit_takes) = (BTreeSet::new(), Duration::ZERO);
    for round in 0..40 {
        let statements = [0, 1].map(|index| {
            shown.consequence = format!("call {round}.{index}");
            let number = fixture.requests.file(&shown).unwrap();
            fixture.signed(&fixture.key, number, Reply::APPROVE, None)
        });
        fixture.world.write("../statements.json", &serde_json::to_string(&statements).unwrap());
        let mut child = Command::new(env::current_exe().unwrap());
        child
            .args(["a_kill_while_deciding", "--ignored", "--nocapture"])
            .env(CHILD, &fixture.world.home);
        let mut child = child.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        lines.find(|line| line == "begun");
        let began = std::time::Instant::now();
        let first = lines.next().unwrap();
        // The first submission says how long one takes, and the kill falls at each part of the second.
        submit_takes = if round == 0 { began.elapsed() } else { submit_takes.min(began.elapsed()) };
        thread::sleep(submit_takes * round / 36);
        child.kill().unwrap();
        child.wait().unwrap();
        let number = |line: String| line.strip_prefix("done ")?.parse::<u64>().ok();
        acknowledged.extend([first].into_iter().chain(lines).filter_map(number));
    }
    let numbers = |arguments: &[&str], key: &str| {
        let listed = fixture.world.vetogate(arguments).succeeded().json();
        listed
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it[key].as_u64().unwrap())
            .collect::<BTreeSet<_>>()
    };
    let granted = numbers(&["grants", "--json"], "request");
    let waiting = numbers(&["requests", "--json"], "number");
    assert!(acknowledged.len() >= 40 && granted.is_superset(&acknowledged));
    assert_eq!(granted, (1..=81).filter(|number| !waiting.contains(number)).collect());
    let approvals = fixture.world.log().into_iter().filter(|entry| entry["to"] == "approved");
    let mut logged: Vec<_> = approvals.map(|entry| entry["request"].as_u64().unwrap()).collect();
    logged.sort_unstable();
    assert_eq!(logged, Vec::from_iter(granted));
    fixture.world.vetogate(&["log", "verify"]).succeeded();
}

#[test]
fn hooks_that_are_killed_while_spending_never_use_an_approval_twice() {
    let fixture = ApprovalFixture::new("");
    fixture.approve(PUSH);
    let mut allowed = 0;
    for delay in 0.. {
        let mut hook = fixture.start(PUSH);
        drop(hook.stdin.take());
        thread::sleep(Duration::from_millis(delay * 2));
        hook.kill().unwrap();
        let said = String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap();
        allowed += usize::from(said.contains("\"allow\""));
        if said.contains("request 2") {
            break;
        }
    }
    assert!(allowed <= 1);
    fixture.world.vetogate(&["log", "verify"]).succeeded();
}
