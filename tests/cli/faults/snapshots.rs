//! A kill or a full disk while a snapshot is taken or brought back.

use super::disk::FULL;
use super::kills::WRITES;
use crate::snapshots::{Picture, add_unsaved_work};
use crate::support::session::{Agent, sh};
use crate::support::{HOOK, VETOGATE, World};

const HARM: &str = "git reset -q --hard; git clean -qfdx; git stash clear; git branch -qD idea
    mkdir notes.md; rm -r db; echo file > db";

/// With how the project looked before that turn.
fn after_a_harmful_turn() -> (World, Picture) {
    let world = World::guarded("");
    sh(&world, "rm -r .git/hooks");
    add_unsaved_work(&world);
    let before = Picture::of(&world);
    let agent = Agent(&world, "session");
    agent.prompt("Tidy up");
    agent.opaquely(HARM);
    agent.stop();
    (world, before)
}

fn event(world: &World, name: &str) -> String {
    let mut payload = world.payload("", ().into());
    (payload["hook_event_name"], payload["session_id"]) = (name.into(), "session".into());
    payload["prompt"] = "Go on".into();
    payload.to_string()
}

#[test]
#[ignore = "needs strace"]
fn a_kill_during_a_snapshot_harms_neither_the_earlier_ones_nor_the_next() {
    let (world, before) = after_a_harmful_turn();
    world.write("later.md", "written later\n");
    let prompt = event(&world, "UserPromptSubmit");
    world.kill_at_each(&WRITES, (HOOK, &["claude"], &prompt), || {
        let agent = Agent(&world, "session");
        agent.prompt("Try again");
        agent.opaquely("rm later.md");
        agent.stop();
        world.vetogate(&["undo", "1", "--yes"]).succeeded();
        assert_eq!(world.read("later.md"), "written later\n");
        sh(&world, "rm later.md");
        before.still_holds(&world);
    });
}

#[test]
#[ignore = "needs strace"]
fn an_undo_that_is_killed_is_finished_by_running_it_again() {
    let (world, before) = after_a_harmful_turn();
    world.kill_at_each(&WRITES, (VETOGATE, &["undo", "1", "--yes"], ""), || {
        world.vetogate(&["undo", "1", "--yes"]).succeeded();
        before.still_holds(&world);
    });
}

#[test]
#[ignore = "needs user namespaces"]
fn a_full_disk_is_told_blocks_no_work_and_loses_no_snapshot() {
    let (world, before) = after_a_harmful_turn();
    world.write("later.md", "written later\n");
    let faulty = world.mounted(FULL);
    let told = faulty.event(&event(&world, "UserPromptSubmit")).succeeded().stdout;
    assert!(told.contains("could not take a snapshot") && told.contains("No space left"), "{told}");
    faulty.bash("cargo test && echo done > result.txt").answer().passes();
    faulty.event(&event(&world, "Stop")).succeeded();
    faulty.vetogate(&["undo", "--yes"]).is_refused_for("No space left");

    sh(&world, "rm later.md");
    world.vetogate(&["undo", "--yes"]).succeeded();
    before.still_holds(&world);
}
