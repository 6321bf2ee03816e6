//! Programs that change a zone where the hook cannot see it.

use std::fs;

use serde_json::json;
use vetogate_hosts::Host;

use super::*;

/// Its description is in no catalogue, and what it does is in no script.
const TOOL: &str = "schema-tool sync";

impl World {
    fn event(&self, name: &str, mut fields: Value) -> Ran {
        fields["hook_event_name"] = json!(name);
        fields["session_id"] = json!("session-1");
        fields["cwd"] = json!(self.project);
        self.hook("claude", fields.to_string()).succeeded()
    }

    /// A turn in which the agent runs a program that does `work`. Returns what its end says.
    fn turn(&self, work: impl FnOnce()) -> String {
        self.bash(TOOL).passes();
        work();
        self.event("Stop", json!({ "stop_hook_active": false })).stdout
    }

    fn begin_session(&self) {
        self.event("SessionStart", json!({ "source": "startup" }));
    }

    fn has_run(&self, command: &str) {
        let call = self.payload("Bash", json!({ "command": command }));
        self.event("PostToolUse", call);
    }
}

#[test]
#[ignore = "needs Python"]
fn an_unseen_change_is_reported_once_and_cannot_be_committed_until_it_is_covered() {
    let fixture = on_branch(BRAIN);
    let world = &fixture.world;
    world.begin_session();
    let said = world.turn(|| {
        world.write(MIGRATION, "SELECT 1;\n");
        world.write("src/app.py", "print('new')\n");
        world.write("db/migrations/__pycache__/a.pyc", "");
        fs::remove_file(world.project.join("brain/voice.md")).unwrap();
    });
    let said: Value = said.parse().unwrap();
    let files = "brain/voice.md (authority file), db/migrations/0002_refunds.sql (red zone).";
    assert_eq!(said["decision"], "block");
    assert!(
        ["reason", "systemMessage"].iter().all(|it| said[it].as_str().unwrap().contains(files)),
        "{said}"
    );
    assert_eq!(world.log().pop().unwrap()["rule"], "zone.unseen");
    assert_eq!(world.turn(|| world.write(MIGRATION, "SELECT 1;\n")), "");

    world.bash("git add -A && git commit -m x").denies(MIGRATION);
    world.bash("git add brain && git commit -m x").denies("brain/voice.md");
    world.bash("git commit -am x").denies("brain/voice.md");
    world.bash(&format!("git add src/app.py {FIRST} && git commit -m x")).passes();
    world.bash(&format!("{TOOL} && git add db/migrations/0003.sql")).denies("red zone");
    world.git(&["add", MIGRATION]);
    world.bash("git commit -m x").denies("red zone");
    world.git(&["stash", "-q"]);
    world.git(&["stash", "pop", "-q"]);
    world.bash("git commit -m x").denies("red zone");

    let plan = fixture.open_by_plan(MIGRATION);
    world.bash("git commit -m x").passes();
    assert_eq!(world.turn(|| world.write(MIGRATION, "SELECT 2;\n")), "");
    world.write("brain/voice.md", "Be kind.\n");
    fixture.as_signer(&["approve", "--mine", "brain/voice.md"]);
    world.bash("git add brain db && git commit -m x").passes();
    world.has_run("git add brain db && git commit -m x");
    fixture.as_signer(&["revoke", &plan.to_string()]);
    world.bash("git add db").denies("red zone");
}

#[test]
fn a_program_that_commits_its_own_change_is_reported() {
    let world = World::guarded("");
    assert!(world.turn(|| world.save(MIGRATION, "SELECT 1;\n")).contains(MIGRATION));
}

#[test]
fn switching_pulling_rebasing_and_a_persons_earlier_edit_raise_no_alarm() {
    let world = World::guarded("");
    world.git(&["branch", "feat"]);
    world.git(&["branch", "behind"]);
    world.write("README.md", "# Theirs\n");
    world.save(MIGRATION, "SELECT 1;\n");
    world.git(&["switch", "-q", "feat"]);
    world.save("src/billing/tax.py", "RATE = 1\n");
    world.git(&["switch", "-qc", "clash", "behind"]);
    world.save("README.md", "# Ours\n");
    world.write(FIRST, "-- A person is at work here.\n");
    world.begin_session();

    let said = world.turn(|| {
        world.git(&["switch", "-q", "behind"]);
        world.git(&["pull", "-q", ".", "main"]);
        world.git(&["switch", "-q", "feat"]);
        world.git(&["rebase", "-q", "--autostash", "main"]);
        world.git(&["reset", "-q", "--soft", "main"]);
    });
    assert_eq!(said, "");
    world.bash("git commit -m Squash").passes();
    world.git(&["commit", "-qm", "Squash"]);

    world.git(&["switch", "-q", "clash"]);
    let merge = || assert_eq!(run(world.command("git").args(["merge", "main"]), b"").code, 1);
    assert_eq!(world.turn(merge), "");
    world.bash("git add README.md && git commit --no-edit").passes();
    assert!(world.turn(|| world.write(MIGRATION, "SELECT 2;\n")).contains(MIGRATION));
}

#[test]
fn what_a_person_said_yes_to_is_not_asked_about_again() {
    let world = World::guarded("");
    let command = format!("echo 'SELECT 1;' > {MIGRATION}");
    let said = world.turn(|| {
        world.bash(&command).asks("red zone");
        world.write(MIGRATION, "SELECT 1;\n");
        world.has_run(&command);
    });
    assert_eq!(said, "");
    world.bash("git add -A && git commit -m x").passes();
    world.write(MIGRATION, "SELECT 2;\n");
    world.bash("git add -A && git commit -m x").asks("red zone");
}

#[test]
fn authority_files_are_watched_where_git_does_not_track_them() {
    let ignored = World::guarded(BRAIN);
    ignored.save(".gitignore", "brain/\n.env\n");
    let without_git = World::new();
    fs::remove_dir_all(without_git.project.join(".git")).unwrap();
    without_git.write("vetogate.toml", BRAIN);
    without_git.accept(&without_git.project);
    for world in [&ignored, &without_git] {
        world.write("brain/voice.md", "Be plain.\n");
        world.begin_session();
        assert_eq!(world.turn(|| world.write("brain/.DS_Store", "")), "");
        assert!(
            world.turn(|| world.write("brain/voice.md", "Be loud.\n")).contains("brain/voice.md")
        );
        let remove = || fs::remove_file(world.project.join("brain/voice.md")).unwrap();
        assert!(world.turn(remove).contains("brain/voice.md"));
    }
}

#[test]
#[ignore = "needs the agent clients"]
fn real_claude_code_is_refused_the_commit_and_told_at_the_end_of_its_turn() {
    let world = World::initialised(Host::Claude, &[]);
    std::os::unix::fs::symlink("/usr/bin/touch", world.home.join("bin/schema-tool")).unwrap();
    let client = world.client(Host::Claude).shell(&format!("schema-tool {MIGRATION}"));
    client.shell("git add -A && git commit -m Refunds").run().says(1, "red zone");
    assert!(world.git(&["status", "--porcelain"]).contains(MIGRATION));
    let told = world.log().into_iter().find(|entry| entry["rule"] == "zone.unseen").unwrap();
    assert!(told["item"].as_str().unwrap().contains(MIGRATION));
}
