//! An agent may remove or rewrite what holds only its own work.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::files::await_file_clock;
use crate::support::{World, run};

fn report_end(world: &World, tool: &str, input: Value) {
    let mut payload = world.payload(tool, input);
    payload["hook_event_name"] = json!("PostToolUse");
    world.hook("claude", payload.to_string()).answer().passes();
    await_file_clock();
}

/// Runs a command that the hook has seen, and reports its end as a host does.
fn carry_out(world: &World, command: &str) {
    await_file_clock();
    run(world.command("bash").args(["-c", command]), b"").succeeded();
    report_end(world, "Bash", json!({"command": command}));
}

#[track_caller]
fn agent_runs(world: &World, commands: &[&str]) {
    for command in commands {
        world.bash(command).passes();
        carry_out(world, command);
    }
}

#[test]
fn a_scratch_script_can_be_written_run_and_removed() {
    let world = World::guarded("");
    let input = json!({"file_path": world.project.join("try.sh"), "content": "echo hi\n"});
    world.tool("Write", input).passes();
    world.write("try.sh", "echo hi\n");
    world.bash("sh try.sh").passes();
    world.bash("rm try.sh").passes();

    let mut other_session = world.payload("Bash", json!({"command": "rm try.sh"}));
    other_session["session_id"] = json!("session-2");
    world.hook("claude", other_session.to_string()).answer().asks("try.sh");
}

#[test]
#[ignore = "needs bash"]
fn a_clean_file_can_be_rewritten_again_and_again_also_after_a_commit() {
    let world = World::guarded("");
    let rewrite = |text| format!("cat > src/app.py <<'END'\n{text}\nEND");
    agent_runs(&world, &[&rewrite(1), &rewrite(2), &rewrite(3), "git commit -qam three"]);
    agent_runs(
        &world,
        &[&rewrite(4), &rewrite(5), "git checkout -- src/app.py", &rewrite(6), "rm src/app.py"],
    );
}

#[test]
#[ignore = "needs bash"]
fn what_a_program_made_while_the_agent_ran_it_can_be_removed() {
    let world = World::guarded("");
    world.write("gen.py", "import os\nos.mkdir('out')\nfor n in 'ab': open('out/' + n, 'w')\nopen('table' + os.extsep + 'csv', 'w')\n");
    world.write("main.c", "int main(void) { return 0; }\n");
    world.commit();
    agent_runs(&world, &["python3 gen.py", "cc main.c"]);
    world.write("later.csv", "the user's\n");
    agent_runs(&world, &["rm table.csv a.out", "rm -r out"]);
    world.bash("rm later.csv").asks("later.csv");
}

#[test]
#[ignore = "needs bash"]
fn a_file_with_the_users_work_never_becomes_the_agents() {
    let world = World::guarded("");
    world.write("src/app.py", "print('uncommitted')\n");
    world.write("ideas.md", "nowhere else\n");
    await_file_clock();
    agent_runs(&world, &["echo more >> src/app.py", "sed -i s/else/ELSE/ ideas.md; python3 -V"]);
    world.bash("rm src/app.py").asks("app.py");
    world.bash("rm ideas.md").asks("ideas.md");

    agent_runs(
        &world,
        &["cp ideas.md copy.md", "mv ideas.md moved.md", "mkdir box", "mv moved.md box"],
    );
    agent_runs(&world, &["mv box crate", "echo mine > mine.md", "cp copy.md mine.md"]);
    for name in ["copy.md", "crate/moved.md", "crate", "mine.md"] {
        world.bash(&format!("rm -r {name}")).asks(name);
    }
}

#[test]
#[ignore = "needs bash"]
fn moves_and_copies_of_its_own_or_of_clean_files_stay_its_own() {
    let world = World::guarded("");
    agent_runs(
        &world,
        &["mkdir box; echo a > box/a.txt", "mv box/a.txt box/b.txt", "mv box crate"],
    );
    agent_runs(&world, &["cp src/app.py app.bak", "sed -i s/app/new/ src/app.py"]);
    agent_runs(&world, &["rm app.bak", "rm -r crate"]);
}

#[test]
#[ignore = "needs bash"]
fn a_file_stops_being_the_agents_when_the_user_edits_it() {
    let world = World::guarded("");
    agent_runs(&world, &["echo draft > draft.md", "echo 1 >> README.md"]);
    world.write("draft.md", "the user's second thoughts\n");
    world.write("README.md", "the user's too\n");
    agent_runs(&world, &["echo 2 >> README.md"]);
    world.bash("rm draft.md").asks("draft.md");
    world.bash("rm README.md").asks("README.md");
}

#[test]
#[ignore = "needs bash"]
fn a_folder_is_the_agents_only_if_all_in_it_is() {
    let world = World::guarded("");
    agent_runs(&world, &["mkdir -p work/deep && echo a > work/deep/a.txt"]);
    world.write("work/deep/users.txt", "dropped in\n");
    world.bash("rm -r work").asks("users.txt");
}

#[test]
#[ignore = "needs bash"]
fn a_stopped_call_counts_only_if_a_person_let_it_run() {
    let world = World::guarded("");
    world.bash("echo a > refused.md; cat .env").asks(".env");
    world.write("refused.md", "the user's\n");
    world.bash("rm refused.md").asks("refused.md");

    let approved = "echo a > approved.md; cat .env";
    world.bash(approved).asks(".env");
    carry_out(&world, approved);
    world.bash("rm approved.md").passes();
    let entry = world.log().pop().unwrap();
    assert_eq!(
        (&entry["gate"], &entry["from"], &entry["to"]),
        (&json!("prompt"), &json!("asked"), &json!("ran"))
    );
}

#[test]
#[ignore = "needs bash"]
fn old_sessions_are_pruned_after_a_call_and_never_before_one() {
    let world = World::guarded("");
    let old = world.system().state.sessions().join("old");
    world.write(&old, "");
    let long_ago = SystemTime::now() - Duration::from_hours(40 * 24);
    File::open(&old).unwrap().set_modified(long_ago).unwrap();
    world.bash("touch new.md").passes();
    assert!(old.exists());
    carry_out(&world, "touch new.md");
    assert!(!fs::exists(&old).unwrap());
    world.bash("rm new.md").passes();
}
