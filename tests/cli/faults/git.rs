//! Git is gone, fails or hangs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::approvals::ApprovalFixture;
use crate::support::{Answer, Ran, World, run};

const COMMITS: [&str; 3] = ["git commit -am x", "git add .", "git add -A && git commit -m x"];

/// With a setting that leaves the status to git.
fn needing_git() -> World {
    let world = World::guarded("");
    world.git(&["config", "core.excludesFile", "/dev/null"]);
    world
}

fn with_staged_secret() -> World {
    let world = needing_git();
    world.git(&["add", "--force", ".env"]);
    world
}

fn gone(world: &World) -> PathBuf {
    world.home.join("gone/git")
}

fn failing(world: &World) -> PathBuf {
    let git = world.home.join("git");
    fs::write(&git, "#!/bin/sh\necho 'fatal: index file corrupt' >&2\nexit 128\n").unwrap();
    fs::set_permissions(&git, fs::Permissions::from_mode(0o755)).unwrap();
    git
}

fn hook(world: &World, git: &Path, payload: &serde_json::Value) -> Ran {
    run(world.hook_command("claude").arg("--git").arg(git), payload.to_string().as_bytes())
}

fn bash(world: &World, git: &Path, command: &str) -> Answer {
    hook(world, git, &world.payload("Bash", json!({ "command": command }))).answer()
}

#[test]
fn a_commit_asks_when_git_is_gone_or_fails() {
    let world = with_staged_secret();
    for command in COMMITS {
        world.bash(command).asks("[secret.commit]");
        for (git, cause) in
            [(gone(&world), "git cannot be run"), (failing(&world), "index file corrupt")]
        {
            let answer = bash(&world, &git, command);
            answer.asks("[facts.unknown]");
            answer.asks(cause);
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_commit_asks_when_git_hangs() {
    let world = with_staged_secret();
    world.write("sub/a", "");
    run(world.command("mkfifo").arg("sub/.gitignore"), b"").succeeded();
    std::thread::scope(|scope| {
        for command in COMMITS {
            let world = &world;
            scope.spawn(move || world.bash(command).asks("git took more than 10 seconds"));
        }
    });
}

#[test]
fn a_script_does_not_hide_that_git_is_gone() {
    let world = needing_git();
    world.write("clean.sh", "git reset --hard\n");
    bash(&world, &gone(&world), "sh clean.sh").asks("[facts.unknown]");
}

#[test]
fn calls_that_need_no_git_pass_without_it() {
    let world = World::guarded("");
    for command in [
        "ls; cat README.md; git status; git log -3; git diff",
        "echo a > new.txt; sed -i s/a/b/ src/app.py",
        "rg print; rg -l print | xargs sed -i s/a/b/",
        "git add src/app.py",
        "rm -rf dist missing",
    ] {
        bash(&world, &gone(&world), command).passes();
    }
}

#[test]
fn what_is_simply_not_there_is_no_unknown() {
    let world = World::guarded("");
    std::os::unix::fs::symlink("loop", world.project.join("loop")).unwrap();
    let long = "a".repeat(300);
    for command in [
        "git fetch && git reset --hard origin/new",
        "git checkout nowhere -- src",
        "git diff --name-only nowhere | xargs touch",
        "cat README.md/a loop/a; ls loop/*",
        &format!("cat {long}; touch {long}/a"),
    ] {
        let answer = world.bash(command);
        assert!(!answer.reason.contains("facts.unknown"), "{command}: {answer:?}");
    }
    fs::remove_dir_all(world.project.join(".git")).unwrap();
    COMMITS.iter().for_each(|command| bash(&world, &gone(&world), command).passes());
    world.git(&["init", "--quiet"]);
    world.bash("git add README.md && git commit -m first").passes();
}

#[test]
fn the_end_of_a_turn_says_that_git_could_not_be_asked() {
    let world = needing_git();
    bash(&world, &gone(&world), "generate").passes();
    let stop =
        json!({ "session_id": "session-1", "cwd": world.project, "hook_event_name": "Stop" });
    let said = hook(&world, &gone(&world), &stop).succeeded().stdout;
    assert!(said.contains("[facts.unknown]") && said.contains("git cannot be run"), "{said}");
}

#[test]
fn only_a_snapshot_with_its_limits_is_promised_of_what_git_could_not_list() {
    let world = needing_git();
    world.write("notes.md", "only here\n");
    let answer = bash(&world, &gone(&world), "git reset --hard; rm notes.md");
    answer.asks("A snapshot of the project is kept");
}

#[test]
#[ignore = "slow"]
fn a_request_for_a_push_says_that_its_commits_are_not_known() {
    let fixture = ApprovalFixture::new("[approvals]\ninbox = 'always'\nwait = '1s'\n");
    let (world, push) = (&fixture.world, "git push origin main");
    hook(world, &failing(world), &fixture.payload(push)).answer().denies("[git.push]");
    let shown = world.vetogate(&["show", "1"]).succeeded().stdout;
    assert!(shown.contains("Not known: what git knows of"), "{shown}");
}
