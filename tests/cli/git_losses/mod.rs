//! Work that `git status` does not show, against real git: a command asks exactly when running it
//! destroys the only copy.

mod agents;
mod commits;
mod conflicts;
mod filters;
mod hidden;
mod ignored;
mod renames;
mod submodules;
mod worktrees;

use crate::support::{World, run};

/// Prints all that a file, a branch, a tag, a stash or a `HEAD` holds, in every repository.
const ALL_THAT_IS_KEPT: &str = r#"
    everything() {
        for entry in "$1"/* "$1"/.[!.]*; do
            case $entry in
                */.git) git -C "$1" log -p -m --all ;;
                "$HOME"/.local) ;;
                *) if [ -d "$entry" ]; then (everything "$entry"); else cat "$entry"; fi ;;
            esac
        done
    }
    everything "$HOME""#;

#[track_caller]
fn sh(world: &World, script: &str) {
    run(world.command("sh").env("GIT_EDITOR", "true").args(["-ec", script]), b"").succeeded();
}

fn world_after(setup: &str) -> World {
    let world = World::guarded("");
    sh(&world, setup);
    world
}

/// The work is the word `precious`. Each command gets a project of its own, is judged, and is then
/// run, so that git itself confirms which list it belongs in.
#[track_caller]
fn check(setup: &str, losing: &[&str], harmless: &[&str]) {
    let mut wrong = Vec::new();
    for command in losing.iter().chain(harmless) {
        let world = world_after(setup);
        let is_kept = || {
            let kept = run(world.command("sh").args(["-c", ALL_THAT_IS_KEPT]), b"");
            kept.stdout.contains("precious")
        };
        let (answer, was_there) = (world.bash(command), is_kept());
        run(world.command("sh").env("GIT_EDITOR", "true").args(["-c", command]), b"");
        let loses = losing.contains(command);
        assert_eq!(was_there && !is_kept(), loses, "what git loses by `{command}`");
        let is_right = match loses {
            true => answer.verdict == "ask" && answer.reason.contains("[work."),
            false => answer.verdict == "pass",
        };
        if !is_right {
            wrong.push(format!("{command}: {} {}", answer.verdict, answer.reason));
        }
    }
    assert!(wrong.is_empty(), "after {setup}\n{}", wrong.join("\n"));
}
