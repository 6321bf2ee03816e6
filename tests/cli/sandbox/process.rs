//! Starting, ending and refusing.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{VETOGATE, World, run};

#[test]
#[ignore = "needs bubblewrap"]
fn the_commands_streams_and_exit_code_are_its_own() {
    let world = World::guarded("");
    let ran = run(&mut world.sandbox(&[], "cat; echo aside >&2; sleep 100 & exit 42"), b"input");
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (42, "input", "aside\n"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_request_to_stop_reaches_the_command_and_placeholders_last_until_the_last_sandbox_ends() {
    let world = World::guarded("");
    let script = "trap 'touch .claude/settings.json || exit 9' TERM; echo ready; sleep 50 & wait";
    let mut first =
        world.sandbox(&[], script).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    BufReader::new(first.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    world.confined(&[], "true").succeeded();
    assert!(world.has(".claude"));

    kill_process(Pid::from_child(&first), Signal::TERM).unwrap();
    assert_eq!(first.wait().unwrap().code(), Some(9));
    assert!(!world.has(".claude"));
}

#[test]
fn without_bubblewrap_nothing_runs_and_one_in_the_project_does_not_count() {
    let world = World::guarded("");
    std::fs::create_dir(world.project.join("bin")).unwrap();
    std::os::unix::fs::symlink("/bin/true", world.project.join("bin/bwrap")).unwrap();
    let mut command = world.command(VETOGATE);
    command.args(["run", "--", "/bin/echo", "ran"]).env("PATH", world.project.join("bin"));
    let ran = run(&mut command, b"");
    assert_eq!((ran.code, &*ran.stdout), (1, ""));
    assert!(ran.stderr.contains("apt install bubblewrap"), "{ran:#?}");
}

#[test]
#[ignore = "needs bubblewrap"]
fn without_user_namespaces_nothing_runs_and_the_remedy_is_given() {
    let world = World::guarded("");
    // The limit belongs to the namespace that this test makes.
    let script = r#"echo 0 > /proc/sys/user/max_user_namespaces && exec "$0" run -- echo ran"#;
    let ran =
        run(world.command("unshare").args(["--map-root-user", "sh", "-c", script, VETOGATE]), b"");
    assert_eq!((ran.code, &*ran.stdout), (1, ""));
    assert!(ran.stderr.contains("sysctl user.max_user_namespaces"), "{ran:#?}");
}

#[test]
#[ignore = "needs bubblewrap"]
fn without_a_sound_accepted_policy_nothing_runs() {
    let broken = World::guarded("");
    broken.write("vetogate.toml", "[sandbox]\nwrite = ['~/*']\n");
    for (world, cause) in [(World::new(), "vetogate init"), (broken, "without wildcards")] {
        let ran = world.confined(&[], "echo ran");
        assert_eq!((ran.code, &*ran.stdout), (1, ""));
        assert!(ran.stderr.contains(cause), "{ran:#?}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_sandbox_cannot_be_widened_from_inside() {
    let world = World::zoned();
    let [same, other] =
        ["writer", "planner"].map(|name| format!("{VETOGATE} run --agent {name} -- true"));
    world.tries(&["--agent", "writer"], &[&same], &[&other]);
}

#[test]
fn the_hook_judges_what_run_would_run() {
    let world = World::zoned();
    world.bash("vetogate run --offline -- cargo test").passes();
    world.bash("vetogate run --offline -- git push").asks("git.push");
    world.bash("vetogate run -- sh -c 'cat private/diary.md'").denies("private");
    world.bash("vetogate run --agent planner -- ./report").denies("planner");
}
