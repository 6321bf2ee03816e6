//! What the hook writes to the log, and reading it back.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::{VETOGATE, World};

#[test]
fn stops_are_logged_without_secrets_and_passing_calls_are_not() {
    let world = World::guarded("");
    world.bash("ls").passes();
    let answer = world.bash("git push https://me:hunter2@example.com/app.git main");
    let [_accepted, entry] = &world.log()[..] else { panic!("{:#?}", world.log()) };
    for (key, value) in [
        ("gate", "hook"),
        ("to", "asked"),
        ("rule", "git.push"),
        ("session", "session-1"),
        ("actor", "claude"),
    ] {
        assert_eq!(entry[key], value);
    }
    assert_eq!(entry["project"], json!(world.project));
    assert!(!format!("{entry} {answer:?}").contains("hunter2"), "{entry} {answer:?}");
}

#[test]
fn sixty_four_racing_hooks_leave_a_log_that_verifies() {
    let world = World::guarded("");
    std::thread::scope(|scope| {
        for _ in 0..64 {
            scope.spawn(|| world.bash("git push").asks("git.push"));
        }
    });
    assert_eq!(world.vetogate(&["log", "verify", "--json"]).succeeded().json()["entries"], 65);
}

#[test]
fn verify_fails_and_names_an_edited_line() {
    let world = World::guarded("");
    world.bash("git push").asks("git.push");
    let path = world.system().state.log();
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("git push", "git pull")).unwrap();
    let ran = world.vetogate(&["log", "verify"]);
    assert!(ran.code == 1 && ran.stdout.contains("line 2 was edited"), "{ran:?}");
}

#[test]
fn filters_narrow_the_list() {
    let world = World::guarded("");
    for command in ["git push", "cat .env", "rm -rf .git"] {
        world.bash(command);
    }
    for (filter, count) in [
        ("--rule git.*", 1),
        ("--to asked", 2),
        ("--to asked -n 1", 1),
        ("--grep .env", 1),
        ("--session session --actor claude --project . --since 1h", 3),
        ("--until 2020-01-01", 0),
        ("--project src", 0),
    ] {
        let arguments: Vec<_> = ["log", "--json"].into_iter().chain(filter.split(' ')).collect();
        assert_eq!(
            world.vetogate(&arguments).succeeded().stdout.lines().count(),
            count,
            "{filter}"
        );
    }
    assert_eq!(world.vetogate(&["log", "--since", "soon"]).code, 2);
}

#[test]
fn control_characters_in_a_call_reach_the_terminal_escaped() {
    let world = World::guarded("");
    world.bash("git push origin '\x1b[2J\u{202e}'").asks("git.push");
    let shown = world.vetogate(&["log"]).succeeded().stdout;
    assert!(shown.contains(r"\u{1b}[2J\u{202e}") && !shown.contains('\u{202e}'), "{shown}");
}

#[test]
fn a_reader_that_has_left_is_no_error() {
    let world = World::guarded("");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut log = world.command(VETOGATE);
    let output = log.arg("log").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
