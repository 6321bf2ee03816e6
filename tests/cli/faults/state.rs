//! Damage to the state folder, and a crowd of hooks at work on it.

use std::collections::BTreeSet;
use std::fs;

use crate::support::approvals::{ApprovalFixture, PUSH, finish};

#[test]
#[ignore = "slow"]
fn with_a_corrupt_queue_approvals_and_prompts_serve_and_the_remedy_works() {
    let mut fixture = ApprovalFixture::new("");
    fixture.approve(PUSH);
    fixture.close();
    let queue = fixture.world.system().state.queue();
    fixture.world.write(&queue, &"not a database\n".repeat(100));

    fixture.bash(PUSH).allows("");
    fixture.world.bash("npm publish").asks("publish");
    let stop = fixture.bash("npm publish");
    stop.denies("queue.sqlite");
    stop.denies("move it aside");

    fs::rename(&queue, fixture.world.home.join("aside")).unwrap();
    fixture.reopen();
    fixture.approve("npm publish");
    fixture.bash("npm publish").allows("");
    fixture.world.log_verifies();
}

#[test]
fn after_a_torn_last_line_the_log_goes_on_and_a_spent_approval_stays_spent() {
    let fixture = ApprovalFixture::new("");
    let (world, state) = (&fixture.world, fixture.world.system().state.path().to_owned());
    fixture.approve(PUSH);
    let head = world.read(state.join("log.head"));
    fixture.bash(PUSH).allows("");
    let log = world.read(state.join("log.jsonl"));
    world.write(state.join("log.jsonl"), log.get(..log.len() - 100).unwrap());
    world.write(state.join("log.head"), &head);

    fixture.bash(PUSH).denies("request 2");
    world.vetogate(&["log", "verify"]).succeeded().mentions("interrupted write: 1");
    assert_eq!(fixture.history(2), ["waiting"]);
}

#[test]
fn sixty_four_hooks_at_once_each_get_their_own_answer() {
    let fixture = ApprovalFixture::new("");
    let command = |index| match index % 4 {
        0 => format!("git push origin main:copy-{index}"),
        1 => "rm -rf ~".to_owned(),
        _ => format!("touch new-{index}.md"),
    };
    let mut hooks: Vec<_> = (0..64).map(|index| fixture.start(&command(index))).collect();
    hooks.iter_mut().for_each(|hook| drop(hook.stdin.take()));
    for (index, answer) in hooks.into_iter().map(finish).enumerate() {
        match index % 4 {
            0 => answer.denies("waits for a signature"),
            1 => answer.denies("delete.vital"),
            _ => answer.passes(),
        }
    }
    let log = fixture.world.log();
    let requests: BTreeSet<_> = log.iter().filter_map(|it| it["request"].as_u64()).collect();
    assert_eq!(requests, (1..=16).collect());
    assert_eq!(log.iter().filter(|entry| entry["gate"] == "hook").count(), 32);
    fixture.world.log_verifies();
}
