use serde_json::json;

use super::carry_out;
use crate::support::approvals::ApprovalFixture;
use crate::support::{Answer, World};

fn careful() -> World {
    World::guarded("[agent.default]\nsafe_files = [\"delete\", \"overwrite\", \"bulk\"]\n")
}

/// Makes a call in a session, and runs it if it passes.
fn call(world: &World, session: &str, command: &str) -> Answer {
    let mut payload = world.payload("Bash", json!({ "command": command }));
    payload["session_id"] = json!(session);
    let answer = world.hook("claude", payload.to_string()).answer();
    if answer.verdict == "pass" {
        carry_out(world, &payload);
    }
    answer
}

#[test]
#[ignore = "needs bash"]
fn only_what_the_session_created_may_be_deleted() {
    let world = careful();
    world.write("dist/app.js", "built\n");
    world.write("theirs.md", "the owner's\n");
    call(&world, "one", "echo more >> README.md; echo draft > mine.md").passes();
    for command in [
        "rm README.md",
        "rm -r src",
        "git rm src/app.py",
        "python3 -c 'import os; os.remove(\"README.md\")'",
        "mv README.md /dev/null",
        "mv src /tmp/gone",
        "git clean -f theirs.md",
    ] {
        world.bash(command).denies("files.delete");
    }
    call(&world, "two", "rm mine.md").denies("files.delete");
    call(&world, "one", "rm -r mine.md dist; mv README.md moved.md").passes();
    call(&world, "one", "rm moved.md").denies("files.delete");
    World::guarded("").bash("rm README.md").passes();
}

#[test]
#[ignore = "needs bash"]
fn a_destination_that_exists_stops_the_call() {
    let world = careful();
    call(&world, "one", "echo a > a.md; echo b > b.md").passes();
    for command in ["cp a.md README.md", "echo new > README.md", "mv a.md b.md"] {
        call(&world, "one", command).asks("files.overwrite");
    }
    call(&world, "one", "echo again > a.md; cp a.md free.md; sed -i s/App/A/ README.md").passes();
}

#[test]
#[ignore = "needs bash"]
fn an_earlier_sessions_draft_is_revised_with_a_copy_kept_until_a_person_has_edited_it() {
    let world = careful();
    call(&world, "monday", "echo first > post.md").passes();
    call(&world, "tuesday", "echo second > post.md").passes();
    call(&world, "wednesday", "echo the third > post.md").passes();
    world.vetogate(&["restore", "1", "--to", "../old"]).succeeded();
    assert_eq!(world.read("../old/post.md"), "first\n");
    world.write("post.md", "the owner's own words\n");
    call(&world, "thursday", "echo fourth > post.md").asks("files.overwrite");
}

#[test]
#[ignore = "needs bash"]
fn a_draft_that_a_person_has_approved_is_not_rewritten_unasked() {
    let fixture = ApprovalFixture::around(careful());
    let world = &fixture.world;
    call(world, "monday", "echo 'Rye is back.' > post.md; echo 'Spelt too.' > next.md").passes();
    fixture.pass_gate("text", "post.md");
    call(world, "tuesday", "echo other > next.md").passes();
    call(world, "tuesday", "echo other > post.md").asks("files.overwrite");
}

#[test]
fn a_bulk_move_runs_only_while_its_written_list_holds() {
    let world = careful();
    (0..11).for_each(|number| world.write(format!("posts/{number}.md"), "text\n"));
    world.write("archive/.keep", "");
    let command = "mv posts/*.md archive/";
    world.bash("mv posts/1*.md archive/").passes();
    world.bash(command).denies("vetogate explain --list");
    world.bash("mv posts archive").denies("11 files");

    let listed = world.vetogate(&["explain", "--list", "--json", command]).json();
    let list = world.read(listed["file"].as_str().unwrap());
    assert!(list.lines().count() == 11 && list.contains("move posts/3.md -> archive/3.md\n"));
    world.bash(command).passes();
    world.write("posts/late.md", "text\n");
    world.bash(command).denies("12 files");
}
