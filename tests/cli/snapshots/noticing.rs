use serde_json::{Value, json};

use super::with_unsaved_work;
use crate::support::World;
use crate::support::files::files_holding;
use crate::support::session::{Agent, sh};

/// What the hook prints at the end of a turn in which a program did this.
fn notice_after(world: &World, script: &str) -> String {
    let agent = Agent::start(world, "session", "Tidy up");
    agent.opaquely(script);
    agent.stop()
}

#[test]
fn the_person_and_the_agent_are_told_which_files_after_which_call_and_the_way_back() {
    let world = with_unsaved_work("");
    let agent = Agent::start(&world, "session", "Tidy up");
    agent.bash("echo new > new.md").passes();
    agent.call("make-tidy", Some("rm notes.md; : > .env; git checkout -q HEAD -- src")).passes();
    agent.opaquely("echo edited >> README.md");
    let notice = agent.stop();
    let output: Value = serde_json::from_str(&notice).unwrap();
    for reader in ["reason", "systemMessage"] {
        let text = output[reader].as_str().unwrap();
        assert!(text.contains("after `Bash: make-tidy`: .env, notes.md, src/app.py."), "{text}");
        assert!(text.contains("vetogate restore 2 --lost"), "{text}");
    }
    assert_eq!(world.log().last().unwrap()["rule"], "work.lost");

    world.follow(&notice);
    assert_eq!(
        [world.read("notes.md"), world.read(".env")],
        ["only here\n", "API_KEY=placeholder\n"]
    );
    assert!(world.read("src/app.py").ends_with("staged\nunstaged\n"));
    assert_eq!([world.read("new.md"), world.read("README.md")], ["new\n", "# App\nedited\n"]);
}

#[test]
fn each_kind_of_loss_is_noticed_and_comes_back() {
    for (script, named, proof) in [
        (
            "git stash clear; echo new > new.md",
            "the stash",
            "git stash show -p | { read -r line; }",
        ),
        ("git branch -qD idea", "the branch idea", "git show idea:idea.md"),
        ("rm -rf .git", "the git repository", "git show idea:idea.md stash:README.md"),
        ("rm -r build", "build/notes.md, build/run.sh.", "test -s build/run.sh"),
    ] {
        let world = with_unsaved_work("");
        sh(&world, "mkdir build; for it in notes.md run.sh app.js; do echo $it > build/$it; done");
        let notice = notice_after(&world, script);
        assert!(notice.contains(named), "{script}: {notice}");
        world.follow(&notice);
        sh(&world, proof);
    }
}

#[test]
fn ordinary_work_raises_no_alarm() {
    for script in [
        "echo rewritten > notes.md; echo more >> .env",
        "git add -A; git commit -qm All; git rm -q notes.md; git commit -qm Less",
        "echo more >> src/app.py; git commit -qam More",
        "git stash -qu",
        "git stash pop -q",
        "mkdir docs; mv notes.md docs/plan.md",
        "rm README.md",
        "rm -r dist debug.log",
        "git commit -qam Mine; git merge -q --no-edit idea; git branch -qd idea",
        "echo draft > draft.md; rm draft.md",
    ] {
        let world = with_unsaved_work("");
        sh(&world, "mkdir dist; echo built > dist/app.js; echo logged > debug.log");
        assert_eq!(notice_after(&world, script), "", "{script}");
    }
}

#[test]
fn what_a_person_approved_or_removed_between_turns_is_no_loss() {
    let world = with_unsaved_work("");
    let agent = Agent::start(&world, "session", "Remove my notes");
    agent.bash("rm notes.md").asks("work.delete");
    assert_eq!(agent.stop(), "");
    sh(&world, "rm .env");
    assert_eq!(agent.prompt("Go on"), "");
    agent.opaquely("true");
    assert_eq!(agent.stop(), "");
}

#[test]
fn a_loss_in_an_interrupted_turn_is_told_at_the_next_prompt() {
    let world = with_unsaved_work("");
    let agent = Agent::start(&world, "session", "Tidy up");
    agent.opaquely("rm notes.md");
    world.follow(&agent.prompt("Stop that"));
    assert_eq!(world.read("notes.md"), "only here\n");
}

#[test]
fn a_call_of_an_agent_that_has_read_a_private_file_is_not_quoted() {
    let policy =
        "[zones]\nprivate = ['private/**']\n[agent.default]\nread = ['**', 'private/**']\n";
    let world = with_unsaved_work(policy);
    world.write("private/plan.md", "The margin is thin.\n");
    let agent = Agent::start(&world, "session", "Why is the margin thin?");
    let read = json!({ "tool_name": "Bash", "tool_input": { "command": "cat private/plan.md" } });
    agent.event("PreToolUse", read).succeeded().mentions("has been read");
    agent.bash("echo one > private/new.md").passes();
    agent.call("tidy --because 'margin thin'", Some("rm notes.md")).passes();
    let state = world.system().state;
    assert!(files_holding(&state.sessions(), "margin thin").is_empty());
    assert!(agent.stop().contains("notes.md"));
    assert!(!world.vetogate(&["restore", "--json"]).stdout.contains("margin"));
}
