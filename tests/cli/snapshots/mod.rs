//! Snapshots, `undo`, and the notice at the end of a turn.

mod clients;
mod generate;
mod harmless;
mod keeping;
mod noticing;
mod property;
mod undo;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;
use vetogate_sys::Digest;

use crate::support::session::{Agent, sh};
use crate::support::{Ran, World, run};

/// Each says something that `undo` has to bring back.
const GIT_QUESTIONS: [&str; 7] = [
    "ls-files --stage -v -z",
    "for-each-ref refs/heads refs/tags",
    "stash list --format=%H%gs",
    "rev-parse --symbolic-full-name HEAD",
    "rev-parse --quiet --verify MERGE_HEAD",
    "rev-list --objects --count HEAD --branches --tags",
    "--no-optional-locks status --porcelain=v2 -z",
];

/// All that a person could see in the project and in a worktree beside it.
#[derive(Debug, Default, PartialEq)]
pub struct Picture(BTreeMap<String, String>);

impl Picture {
    pub fn of(world: &World) -> Self {
        let mut picture = Self::default();
        picture.add(world, &world.project);
        picture.add(world, &world.home.join("side"));
        picture
    }

    fn add(&mut self, world: &World, path: &Path) {
        let Ok(metadata) = fs::symlink_metadata(path) else { return };
        let name = format!("{:?}", path.strip_prefix(&world.home).unwrap());
        if path.ends_with(".git") {
            for question in GIT_QUESTIONS {
                let mut git = world.command("git");
                let ran =
                    run(git.current_dir(path.parent().unwrap()).args(question.split(' ')), b"");
                self.0.insert(format!("{name} {question}"), format!("{} {}", ran.code, ran.stdout));
            }
            return;
        }
        let contents = match fs::read_link(path) {
            Ok(target) => format!("link to {target:?}"),
            Err(_) if metadata.is_dir() => {
                fs::read_dir(path).unwrap().for_each(|it| self.add(world, &it.unwrap().path()));
                "folder".to_owned()
            }
            Err(_) => Digest::of(fs::read(path).unwrap()).to_string(),
        };
        self.0.insert(name, format!("{:o} {contents}", metadata.permissions().mode()));
    }

    /// Empty if the project still looks like this.
    pub fn differences(&self, world: &World) -> String {
        let now = Self::of(world);
        let added = now.0.keys().filter(|it| !self.0.contains_key(*it));
        let differing = self.0.keys().chain(added).filter(|it| self.0.get(*it) != now.0.get(*it));
        let line = |it| format!("{it}\n  was {:?}\n  is  {:?}\n", self.0.get(it), now.0.get(it));
        differing.map(line).collect()
    }

    #[track_caller]
    pub fn still_holds(&self, world: &World) {
        let differences = self.differences(world);
        assert!(differences.is_empty(), "{differences}");
    }
}

/// A project with a little of each kind of work that git could not give back.
pub fn add_unsaved_work(world: &World) {
    sh(
        world,
        "echo stashed >> README.md; git stash -q
        git switch -qc idea; echo idea > idea.md; git add idea.md; git commit -qm Idea --date=2026-01-01T12:00; git switch -q main
        echo staged >> src/app.py; git add src/app.py; echo unstaged >> src/app.py
        echo 'only here' > notes.md; chmod 640 notes.md; ln -s notes.md link; mkdir empty",
    );
}

fn with_unsaved_work(policy: &str) -> World {
    let world = World::guarded(policy);
    add_unsaved_work(&world);
    world
}

/// A whole turn in which a program does this. Returns what its end printed.
fn turn(world: &World, script: &str) -> String {
    let agent = Agent(world, "session");
    agent.prompt(script);
    agent.opaquely(script);
    agent.stop()
}

impl World {
    fn undo(&self) -> Ran {
        self.vetogate(&["undo", "--yes"])
    }

    fn snapshots(&self) -> Vec<Value> {
        self.vetogate(&["restore", "--json"]).succeeded().json().as_array().unwrap().clone()
    }

    /// Runs the `vetogate restore` that a notice gives.
    #[track_caller]
    fn follow(&self, notice: &str) {
        let command = notice.split_once("To bring it back: vetogate ").expect(notice).1;
        let words = command.split(['\\', '\n']).next().unwrap().split(' ');
        self.vetogate(&Vec::from_iter(words)).succeeded();
    }
}
