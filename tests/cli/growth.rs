//! Inputs that once took memory out of all proportion. `benches/growth.py` has the times.

use serde_json::{Value, json};

use crate::support::{Answer, HOOK, World, run};

/// The hook's answer with 100 MiB plus three times the payload, and half as much again for memory
/// that is reserved and never used. Past that it aborts, which fails the test.
fn bounded(world: &World, tool: &str, input: Value) -> Answer {
    let payload = world.payload(tool, input).to_string();
    let kibibytes = ((100 << 10) + 3 * payload.len() / 1024) * 3 / 2;
    let mut hook = world.command("sh");
    hook.args(["-c", &format!("ulimit -d {kibibytes} && exec \"$0\" claude"), HOOK]);
    run(hook.env("CLAUDE_CODE_SESSION_ATTENDED", "1"), payload.as_bytes()).answer()
}

fn bash(world: &World, command: String) -> Answer {
    bounded(world, "Bash", json!({ "command": command }))
}

#[test]
fn a_path_that_the_kernel_would_refuse_is_unknown() {
    let answer = bash(&World::guarded(""), format!("rm {}b", "a/".repeat(100_000)));
    answer.asks("[path.unknown]");
    assert!(!answer.reason.contains("has not been accepted"), "{answer:?}");
}

#[test]
#[ignore = "slow"]
fn a_command_that_needs_too_much_memory_asks() {
    let (world, long) = (World::guarded(""), "x".repeat(400_000));
    for command in [
        "a;".repeat(500_000),
        format!("v={long}; {}", "echo $v; ".repeat(500)),
        format!("v={long}; echo {}", "$v".repeat(500)),
        format!("echo {}| xargs -n1 echo {long}", "a ".repeat(5000)),
    ] {
        bash(&world, command).asks("MiB to read");
    }
    bash(&world, format!("echo {long} | xargs -I% rm {}", "%".repeat(5000))).asks("[path.unknown]");
}

#[test]
#[ignore = "slow"]
fn a_pattern_over_looping_links_runs_out_of_steps() {
    let world = World::guarded("");
    for name in ["src/a", "src/b"] {
        std::os::unix::fs::symlink(".", world.project.join(name)).unwrap();
    }
    world.bash("cat src/*/*/*/app.py").passes();
    bash(&world, format!("cat src{}", "/*".repeat(30))).asks("steps to read");
}

#[test]
#[ignore = "slow"]
fn arguments_that_are_too_large_to_decode_ask() {
    let world = World::guarded("");
    let rows = |count| json!({ "rows": vec![[1]; count] });
    bounded(&world, "mcp__notes__get_rows", rows(40_000)).passes();
    bounded(&world, "mcp__notes__get_rows", rows(1_000_000)).asks("too large to read");
}

#[test]
fn an_edit_that_multiplies_a_settings_file_is_not_worked_out() {
    let world = World::guarded("");
    world.write(".claude/settings.json", &format!("{{{}}}", " ".repeat(1000)));
    let edit = json!({
        "file_path": ".claude/settings.json",
        "old_string": " ",
        "new_string": " ".repeat(1 << 20),
        "replace_all": true,
    });
    bounded(&world, "Edit", edit).denies("in a way that cannot be read");
}

#[test]
#[ignore = "slow"]
fn following_many_copies_counts_against_the_memory() {
    let files: String = (0..130_000).map(|number| format!("f{number:06} ")).collect();
    bash(&World::guarded(""), format!("cp {files}src")).asks("MiB to read");
}
