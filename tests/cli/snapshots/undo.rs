use serde_json::json;

use super::{Picture, turn, with_unsaved_work};
use crate::support::session::{Agent, sh};
use crate::support::{VETOGATE, World, run};

#[test]
fn it_shows_the_changes_and_makes_none_without_a_yes() {
    let world = with_unsaved_work("");
    turn(&world, "rm notes.md; echo new > new.md");
    let after = Picture::of(&world);
    let shown = world.vetogate(&["undo", "--dry-run"]).succeeded().stdout;
    assert!(shown.ends_with("restore   notes.md\nremove    new.md\n"), "{shown}");
    world.vetogate(&["undo"]).is_refused_for("add --yes");
    after.still_holds(&world);
}

#[test]
#[ignore = "needs python3"]
fn it_asks_at_a_terminal() {
    let world = with_unsaved_work("");
    turn(&world, "rm notes.md");
    assert_eq!(world.at_terminal(&[("Take these changes back?", "n\n")], &["undo"]).code, 1);
    assert!(!world.has("notes.md"));
    world.at_terminal(&[("Take these changes back?", "y\n")], &["undo"]).succeeded();
    assert_eq!(world.read("notes.md"), "only here\n");
}

#[test]
fn it_leaves_what_the_person_changed_since_or_between_turns() {
    let world = with_unsaved_work("");
    turn(&world, "rm notes.md; echo agent > README.md");
    sh(&world, "echo mine > between.md");
    turn(&world, "echo agent > .env; mkdir made; echo agent > made/a");
    sh(&world, "echo mine >> README.md; echo mine > made/b; rm src/app.py");

    let ran = world.vetogate(&["undo", "1", "--yes"]);
    assert!(ran.code == 1 && ran.stdout.contains("README.md, which has changed since"), "{ran:?}");
    let texts = ["notes.md", ".env", "README.md", "between.md", "made/b"].map(|it| world.read(it));
    assert_eq!(
        texts,
        ["only here\n", "API_KEY=placeholder\n", "agent\nmine\n", "mine\n", "mine\n"]
    );
    assert!(!world.has("made/a") && !world.has("src/app.py"));
}

#[test]
fn it_takes_the_last_turn_that_changed_something_and_a_second_undo_takes_that_back() {
    let world = with_unsaved_work("");
    sh(&world, "git clone -q --bare . ../remote.git; git remote add origin ../remote.git");
    turn(&world, "echo first > first.md");
    let before = Picture::of(&world);
    turn(&world, "git add -A; git commit -qm All; rm .env");
    turn(&world, "git fetch -q");
    let after = Picture::of(&world);
    world.undo().succeeded();
    before.still_holds(&world);
    world.undo().succeeded();
    after.still_holds(&world);
}

#[test]
fn it_can_be_kept_to_some_paths() {
    let world = with_unsaved_work("");
    turn(&world, "rm notes.md .env");
    world.vetogate(&["undo", "1", "notes.md", "--yes"]).succeeded();
    assert!(world.has("notes.md") && !world.has(".env"));
}

#[test]
fn a_file_outside_the_project_that_a_call_changes_comes_back() {
    let world = World::guarded("");
    world.write("../elsewhere/list.txt", "bread\n");
    let agent = Agent::start(&world, "session", "Add milk");
    agent.bash("echo milk > ../elsewhere/list.txt");
    agent.stop();
    world.undo().succeeded();
    assert_eq!(world.read("../elsewhere/list.txt"), "bread\n");
}

#[test]
fn it_leaves_another_sessions_work_in_another_worktree() {
    let world = World::guarded("");
    sh(&world, "git worktree add -q ../side; echo mine > ../side/old.md");
    let (agent, other) = (Agent::start(&world, "one", "Here"), Agent(&world, "two"));
    let side = json!(world.home.join("side"));
    other.event("UserPromptSubmit", json!({ "prompt": "There", "cwd": side })).succeeded();
    agent.opaquely("echo new > new.md");
    sh(&world, "cd ../side; rm old.md; echo theirs > theirs.md; git add -A; git commit -qm Theirs");
    assert_eq!(agent.stop(), "");
    world.undo().succeeded();
    assert!(!world.has("new.md") && !world.has("../side/old.md"));
    assert_eq!(world.git(&["show", "side:theirs.md"]), "theirs\n");
}

#[test]
fn a_removed_worktrees_work_is_listed_and_restored_from_the_main_one() {
    let world = World::guarded("");
    sh(&world, "git worktree add -q ../side; echo mine > ../side/notes.md");
    let side = json!(world.home.join("side"));
    Agent(&world, "session").event("UserPromptSubmit", json!({ "prompt": "Go", "cwd": side }));
    sh(&world, "git worktree remove --force ../side");
    assert_eq!(world.snapshots()[0]["project"], side);
    world.vetogate(&["restore", "1"]).succeeded();
    assert_eq!(world.git(&["-C", "../side", "status", "--short"]), "?? notes.md\n");
}

#[test]
fn a_project_that_is_gone_altogether_comes_back() {
    let world = with_unsaved_work("");
    let before = Picture::of(&world);
    Agent::start(&world, "session", "Tidy up");
    sh(&world, "cd; rm -rf project");
    let mut restore = world.command(VETOGATE);
    run(restore.current_dir(&world.home).args(["restore", "2"]), b"").succeeded();
    before.still_holds(&world);
}

#[test]
fn a_file_that_is_only_meant_to_be_added_comes_back_as_that_even_if_it_is_missing() {
    let world = World::guarded("");
    sh(&world, "git rm -q --cached README.md; ln -s a link; echo a > run; chmod +x run");
    sh(&world, "git add -N .; rm link run");
    let before = Picture::of(&world);
    turn(&world, "git reset -q --hard");
    world.undo().succeeded();
    before.still_holds(&world);
}

#[test]
fn it_says_so_if_a_change_of_the_persons_keeps_an_earlier_turn_in_a_file() {
    let world = World::guarded("");
    turn(&world, "echo first > README.md");
    sh(&world, "echo mine >> README.md");
    turn(&world, "echo second >> README.md");
    let ran = world.vetogate(&["undo", "1", "--yes"]);
    assert!(ran.code == 1 && ran.stdout.contains("before your last change"), "{ran:?}");
    assert_eq!(world.read("README.md"), "first\nmine\n");
}

#[test]
fn it_lists_every_change_before_it_asks() {
    let world = World::guarded("");
    turn(&world, "for it in $(seq 100); do echo $it > $it.md; done");
    let shown = world.vetogate(&["undo", "--dry-run"]).succeeded().stdout;
    assert_eq!(shown.matches("remove ").count(), 100);
}

#[test]
#[ignore = "slow"]
fn a_commit_after_an_interrupted_turn_is_the_persons() {
    let world = World::guarded("");
    let agent = Agent::start(&world, "session", "Write");
    agent.opaquely("echo agent > made.md");
    // What a call has started gets two seconds to finish writing.
    sh(&world, "sleep 2.2; echo mine > mine.md; git add mine.md; git commit -qm Mine");
    agent.prompt("Go on");
    agent.stop();
    world.undo().succeeded().mentions("was interrupted");
    assert!(!world.has("made.md"));
    assert_eq!(world.git(&["show", "main:mine.md"]) + &world.git(&["status", "-s"]), "mine\n");
}

#[test]
fn it_follows_a_project_that_was_renamed() {
    let world = with_unsaved_work("");
    turn(&world, "rm notes.md");
    sh(&world, "cd; mv project renamed");
    let mut undo = world.command(VETOGATE);
    run(undo.current_dir(world.home.join("renamed")).args(["undo", "--yes"]), b"").succeeded();
    assert!(world.home.join("renamed/notes.md").exists());
}
