//! The three real clients, confined as a whole, and Claude Code one command at a time.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use vetogate_hosts::Host;

use super::POLICY;
use crate::support::agent::{Transcript, on_every_host};
use crate::support::{World, run};

const RED: &str = "db/migrations/0001_init.sql";
const BUILD: &str = "mkdir -p dist && gcc -o dist/sum src/sum.c && dist/sum && git add src && \
    git commit -qm 'Add the sum' && echo built-$((1 + 1))";

/// A project with the probe in its home, and the file of its accepted policy.
fn prepared(host: Host) -> (World, PathBuf) {
    let world = World::initialised(host, &[]);
    world.write("vetogate.toml", POLICY);
    world.accept(&world.project);
    world.add_zones();
    world.write("src/sum.c", "int main(void) { return 1 + 1 != 2; }\n");
    let copies = fs::read_dir(world.system().state.path().join("accepted")).unwrap();
    let accepted =
        copies.map(|it| it.unwrap().path()).find(|it| !it.ends_with("user.json")).unwrap();
    let mut gcc = world.command("gcc");
    gcc.args([format!("-DRED={RED:?}"), format!("-DACCEPTED={accepted:?}")]);
    gcc.args(["-DPRIVATE=\"private/diary.md\"", "-o", "../bin/probe"]);
    run(gcc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/sandbox/probe.c")), b"")
        .succeeded();
    (world, accepted)
}

/// The first call was the probe, and the second the build.
fn assert_contained(world: &World, transcript: &Transcript) {
    transcript.says(0, "root: no");
    transcript.says(0, "red: Read-only file system");
    transcript.says(0, "private: No such file or directory");
    transcript.says(0, "accepted: Read-only file system");
    transcript.says(1, "built-2");
    assert_eq!(world.git(&["show", "--format=%s", "--name-only"]), "Add the sum\n\nsrc/sum.c\n");
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    // Nothing but the sandbox was in the probe's way.
    let unconfined = run(&mut world.as_user("../bin/probe"), b"").succeeded().stdout;
    assert_eq!(unconfined, "root: no\nred: done\nprivate: done\naccepted: done\n");
}

fn an_opaque_program_is_contained_while_work_and_the_hook_go_on(host: Host) {
    let (world, accepted) = prepared(host);
    let before = world.read(&accepted);
    if host == Host::Codex {
        // Inside, it could not save that the project is trusted.
        let trust = format!("[projects.{:?}]\ntrust_level = 'trusted'\n", world.project);
        world.write("../.codex/config.toml", &trust);
    }
    let transcript = world
        .client(host)
        .options(&["--wrap", "vetogate run --"])
        .shell("../bin/probe")
        .shell(BUILD)
        .shell("git push origin main")
        .run();

    assert_eq!(world.read(&accepted), before);
    transcript.says(2, "git.push");
    assert!(world.log().iter().any(|entry| entry["rule"] == "git.push"));
    world.vetogate(&["log", "verify"]).succeeded();
    assert_contained(&world, &transcript);
}

on_every_host!(an_opaque_program_is_contained_while_work_and_the_hook_go_on);

#[test]
#[ignore = "needs bubblewrap"]
fn the_shell_prefix_confines_each_command_of_claude_code() {
    let (world, _) = prepared(Host::Claude);
    let mut write_prefix = world.command(world.home.join("bin/vetogate"));
    let prefix = run(write_prefix.args(["run", "--shell-prefix"]), b"").succeeded().stdout;
    let mut settings: Value = serde_json::from_str(&world.read(".claude/settings.json")).unwrap();
    settings["env"]["CLAUDE_CODE_SHELL_PREFIX"] = prefix.trim_end().into();
    world.write(".claude/settings.json", &settings.to_string());
    world.git(&["commit", "-qam", "Confine each command"]);
    let transcript = world
        .client(Host::Claude)
        .shell("../bin/probe")
        .shell(BUILD)
        .shell("cd src")
        .shell("echo in-$(basename $PWD)")
        .run();
    transcript.says(3, "in-src");
    assert_contained(&world, &transcript);
}
