//! Git commands that take an agent's own edits, or another agent's.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::sh;
use crate::support::files::await_file_clock;
use crate::support::session::Agent;
use crate::support::{Answer, World};

fn event(world: &World, session: &str, name: &str, command: &str) -> Answer {
    let mut payload = world.payload("Bash", json!({ "command": command }));
    payload["session_id"] = json!(session);
    payload["hook_event_name"] = json!(name);
    world.hook("claude", payload.to_string()).answer()
}

/// Has a session run a command, as a host would.
fn agent_runs(world: &World, session: &str, command: &str) {
    event(world, session, "PreToolUse", command).passes();
    await_file_clock();
    sh(world, command);
    event(world, session, "PostToolUse", command).passes();
}

/// Makes it so long since any session did anything.
fn let_pass(world: &World, minutes: u64) {
    for file in fs::read_dir(world.system().state.sessions()).unwrap().map(Result::unwrap) {
        if file.file_type().unwrap().is_file() {
            let then = SystemTime::now() - Duration::from_mins(minutes);
            File::open(file.path()).unwrap().set_modified(then).unwrap();
        }
    }
}

#[test]
fn an_agent_may_take_back_a_small_edit_of_its_own_and_not_a_large_one() {
    let world = World::guarded("");
    agent_runs(&world, "session-1", "seq 20 >> src/app.py");
    world.bash("git checkout -- src/app.py").passes();
    world.bash("git show HEAD:src/app.py > src/app.py").passes();
    agent_runs(&world, "session-1", "seq 21 300 >> src/app.py");
    for command in [
        "git checkout -- src/app.py",
        "cd src; git restore -s HEAD app.py",
        "git show HEAD:src/app.py > src/app.py",
        "cd src; git cat-file -p :./app.py > old && mv old app.py",
    ] {
        world.bash(command).asks("300 lines");
    }
    world.bash("git show HEAD:src/app.py > old.py").passes();
    world.bash("cp src/app.py /tmp/app.py && git checkout src/app.py").passes();
    agent_runs(&world, "session-1", "git add src/app.py; echo more >> src/app.py");
    world.bash("git checkout -- src/app.py").passes();
    world.bash("git checkout HEAD -- src/app.py").asks("301 lines");
}

#[test]
fn an_agent_may_take_back_its_reformatting_of_a_long_file() {
    let world = World::guarded("");
    sh(&world, "seq 100 400 > list; git add list; git commit -qm list");
    agent_runs(&world, "session-1", "seq -f '  %g' 100 400 > list");
    world.bash("git checkout list").passes();
}

#[test]
fn a_stash_asks_before_it_takes_the_edits_of_another_live_session() {
    let world = World::guarded("");
    agent_runs(&world, "session-1", "echo mine >> README.md");
    agent_runs(&world, "session-2", "echo new > new.txt");
    world.bash("git stash").passes();
    world.bash("git stash -u").asks("new.txt");
    agent_runs(&world, "session-2", "echo theirs >> src/app.py");
    world.bash("git stash").asks("src/app.py");
    world.bash("git stash push README.md").passes();
    world.bash("git stash list; git stash pop").passes();
    world.commit();
    world.bash("git stash -u").passes();
}

#[test]
fn a_stash_may_take_what_an_earlier_session_left() {
    let world = World::guarded("");
    agent_runs(&world, "session-2", "echo theirs >> src/app.py");
    let_pass(&world, 5);
    agent_runs(&world, "session-1", "echo mine >> README.md");
    world.bash("git stash").passes();
}

#[test]
fn a_stash_may_take_the_edits_of_a_session_whose_turn_has_ended() {
    let world = World::guarded("");
    let other = Agent::start(&world, "session-2", "Edit");
    other.bash("echo theirs >> src/app.py").passes();
    other.stop();
    world.bash("git stash").passes();
    other.prompt("Go on");
    world.bash("git stash").asks("src/app.py");
}
