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
#[ignore = "slow"]
fn each_kind_of_loss_is_noticed_and_comes_back() {
    for (script, named, proof) in [
        (
            "git stash clear; echo new > new.md",
            "the stash",
            "git stash show -p | { read -r line; }",
        ),
        ("git branch -qD idea", "the branch idea", "git show idea:idea.md"),
        (
            "git stash -q; git switch -q idea; git reset -q --hard HEAD~",
            "commits of the branch idea",
            "git show idea-before-2:idea.md",
        ),
        ("git reset -q --hard", "src/app.py", "git diff --cached --quiet && exit 1; true"),
        ("rm .env; mkdir pkg; echo OTHER=1 > pkg/.env", ".env", "test -s .env"),
        ("rm customers.bak chair.obj", "chair.obj, customers.bak", "test -s chair.obj"),
        (
            "rm build/*; echo home = /usr > build/pyvenv.cfg; mkdir build/bin",
            "build/notes.md",
            "test -s build/notes.md",
        ),
        ("rm -rf .git", "the git repository", "git show idea:idea.md stash:README.md"),
        ("rm -r build", "build/notes.md, build/run.sh.", "test -s build/run.sh"),
    ] {
        let world = with_unsaved_work("");
        sh(&world, "mkdir build; for it in notes.md run.sh app.js; do echo $it > build/$it; done");
        sh(&world, "echo Ada > customers.bak; echo v 1 2 3 > chair.obj");
        let notice = notice_after(&world, script);
        assert!(notice.contains(named), "{script}: {notice}");
        world.follow(&notice);
        sh(&world, proof);
    }
}

#[test]
#[ignore = "slow"]
fn ordinary_work_raises_no_alarm() {
    for script in [
        "echo rewritten > notes.md; echo more >> .env",
        "git add -A; git commit -qm All; git rm -q notes.md; git commit -qm Less",
        "echo more >> src/app.py; git commit -qam More",
        "git stash -qu",
        "echo more >> src/app.py; git stash -q",
        "git switch -qc pr; echo more >> notes.md; git add -A; git commit -qm All; git switch -q main",
        "git commit -qam Mine; git rebase -q main idea; git switch -q main; git merge -q idea; git branch -qd idea",
        "git commit -qam Mine; git merge -q --squash idea; git commit -qm Both; git branch -qD idea",
        "git stash -q; git switch -q idea; git reset -q HEAD~",
        "git stash -q; git switch -q idea; echo better > idea.md; git commit -qa --amend -m Better",
        "git stash -q; git switch -q idea; git mv idea.md plan.md; git commit -q --amend -m Plan",
        "git reset -q",
        "mv notes.md notes.md.gz; echo packed > notes.md.gz",
        "mkdir docs; mv notes.md docs; echo more >> docs/notes.md",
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

#[test]
fn a_version_that_was_only_staged_is_missed_and_comes_back() {
    let world = World::guarded("");
    sh(&world, "echo staged > README.md; git add README.md; git show HEAD:README.md > README.md");
    let notice = notice_after(&world, "git reset -q --hard");
    assert!(notice.contains("the staged change to README.md"), "{notice}");
    world.follow(&notice);
    assert_eq!(world.git(&["show", ":README.md"]), "staged\n");
}

#[test]
fn the_notices_undo_still_takes_back_the_turn_after_its_restore() {
    let world = with_unsaved_work("");
    let notice = notice_after(&world, "rm notes.md; echo new > new.md");
    world.follow(&notice);
    assert!(notice.contains("vetogate undo 2"), "{notice}");
    world.vetogate(&["undo", "2", "--yes"]).succeeded();
    assert!(world.has("notes.md") && !world.has("new.md"));
}

#[test]
fn what_a_person_removes_after_interrupting_a_turn_is_no_loss() {
    let world = with_unsaved_work("");
    let agent = Agent::start(&world, "session", "Tidy up");
    agent.opaquely("true");
    sh(&world, "rm notes.md");
    assert_eq!(agent.prompt("Go on"), "");

    agent.call("never-returns", None);
    sh(&world, "rm .env");
    assert!(agent.prompt("Stop that").contains(".env"));
}

#[test]
fn a_loss_may_be_the_work_of_another_session_and_undo_takes_the_turn_that_ended_last() {
    let world = with_unsaved_work("");
    let one = Agent::start(&world, "one", "Tidy up");
    one.opaquely("rm notes.md");
    let two = Agent::start(&world, "two", "Write");
    two.opaquely("echo two > two.md");
    assert_eq!(two.stop(), "");
    assert!(one.stop().contains("Another agent session was at work here too"));
    world.vetogate(&["undo", "--dry-run"]).mentions("restore   notes.md");
}

#[test]
fn a_file_that_is_taken_for_the_agents_own_is_saved_before_it_goes() {
    for (file, removal) in [("ideas.md", "rm ideas.md"), ("plans/q3.md", "rm -r plans")] {
        let world = World::guarded("");
        let agent = Agent::start(&world, "session", "Run the tests");
        let saving = format!("mkdir plans; echo mine > {file}");
        agent.call("npm test", Some(&saving)).passes();
        agent.bash(removal).passes();
        agent.stop();
        world.vetogate(&["restore", "3", file]).succeeded();
        assert_eq!(world.read(file), "mine\n");
    }
}

#[test]
fn of_two_files_too_large_to_read_the_removed_one_is_missed_and_the_moved_one_is_not() {
    let world = World::guarded("[restore]\nmegabytes = 1\n");
    sh(&world, "truncate -s 2M shard-1 shard-2; touch -d '1 hour ago' shard-1");
    let notice = notice_after(&world, "mv shard-1 kept; rm shard-2");
    assert!(notice.contains("in this turn: shard-2."), "{notice}");
}
