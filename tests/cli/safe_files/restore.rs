use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::carry_out;
use crate::support::approvals::ApprovalFixture;
use crate::support::files::files_below;
use crate::support::{World, run};

const WIPE: &str = "git reset --hard && git clean -fd";

/// Every file's name, mode and digest, and what is staged.
fn everything(world: &World) -> String {
    let script = "find . -name .git -prune -o ! -type d -printf '%p %m %l\\n' \
        -type f -exec sha256sum {} + | sort; git ls-files --stage";
    run(world.command("bash").args(["-c", script]), b"").succeeded().stdout
}

/// Has a person say yes at the host's prompt.
fn confirm(world: &World, command: &str) {
    world.bash(command).asks("`vetogate restore` brings it back");
    carry_out(world, &world.payload("Bash", json!({ "command": command })));
}

#[test]
#[ignore = "needs bash"]
fn after_a_signed_reset_and_clean_restore_brings_back_every_byte() {
    let fixture = ApprovalFixture::new("");
    let world = &fixture.world;
    world.write("src/app.py", "print('staged')\n");
    world.write("src/new.py", "added\n");
    world.git(&["add", "src"]);
    world.write("src/app.py", "print('staged, then edited')\r\n");
    world.write("notes/deep/plan of\nattack é.md", "an idea\n");
    world.write("empty.txt", "");
    let tool = world.project.join("tool");
    fs::write(&tool, [0xff, 0, 0xfe, 7, 9]).unwrap();
    fs::set_permissions(&tool, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("README.md", world.project.join("link")).unwrap();
    let before = everything(world);

    let number = fixture.approve(WIPE).to_string();
    assert!(world.vetogate(&["show", &number]).stdout.contains("is kept for 14 days"));
    fixture.bash(WIPE).allows("");
    carry_out(world, &fixture.payload(WIPE));
    assert_eq!(world.git(&["status", "--porcelain"]), "");

    assert!(world.vetogate(&["restore"]).succeeded().stdout.contains(WIPE));
    world.vetogate(&["restore", "1"]).succeeded();
    assert_eq!(everything(world), before);
}

#[test]
#[ignore = "needs bash"]
fn a_file_that_changed_after_the_call_is_left_alone() {
    let world = World::guarded("");
    world.write("src/app.py", "lost\n");
    world.write("notes.md", "lost too\n");
    confirm(&world, WIPE);
    world.write("src/app.py", "newer work\n");
    world.commit();

    let ran = world.vetogate(&["restore", "1"]);
    assert!(ran.code == 1 && ran.stdout.contains("src/app.py, which has changed"), "{ran:?}");
    assert_eq!([world.read("src/app.py"), world.read("notes.md")], ["newer work\n", "lost too\n"]);
    world.vetogate(&["restore", "1", "src", "--to", "../old"]).succeeded();
    assert_eq!(world.read("../old/src/app.py"), "lost\n");
}

#[test]
#[ignore = "needs bash"]
fn what_a_move_left_in_the_place_is_kept_in_turn() {
    let world = World::guarded("");
    world.write("a.md", "first\n");
    world.write("b.md", "second\n");
    confirm(&world, "mv a.md b.md");
    world.vetogate(&["restore", "1"]).succeeded();
    assert_eq!(world.read("b.md"), "second\n");
    world.vetogate(&["restore", "2", "--to", "../old"]).succeeded();
    assert_eq!(world.read("../old/b.md"), "first\n");
}

#[test]
#[ignore = "needs bash"]
fn a_file_too_large_to_keep_is_not_restored_over_and_the_copy_stays() {
    let world = World::guarded("[restore]\nmegabytes = 1\n");
    world.write("film.mov", &"x".repeat(9_000_000));
    world.write("cut.mov", "the old cut\n");
    confirm(&world, "mv film.mov cut.mov");
    assert_eq!(world.vetogate(&["restore", "1"]).code, 1);
    world.vetogate(&["restore", "1", "cut.mov", "--to", "../old"]).succeeded();
    assert_eq!(world.read("cut.mov").len(), 9_000_000);
    assert_eq!(world.read("../old/cut.mov"), "the old cut\n");
}

#[test]
#[ignore = "needs bash"]
fn a_full_store_drops_the_projects_own_oldest_copy_and_never_the_one_being_restored() {
    let world = World::guarded("[restore]\nmegabytes = 1\n");
    world.write("../other/vetogate.toml", "");
    world.write("../other/notes.md", "of another project\n");
    world.accept(&world.home.join("other"));
    world.bash_in("../other", "rm notes.md").asks("restore");
    for take in 0..9 {
        world.write("take", &"x".repeat(1_000_000));
        world.write(format!("{take}.mov"), &take.to_string().repeat(1_000_000));
        confirm(&world, &format!("mv take {take}.mov"));
    }
    let listed = world.vetogate(&["restore", "--all", "--json"]).json();
    let oldest = listed[1]["number"].as_u64().unwrap();
    assert!(listed[0]["number"] == 1 && (3..9).contains(&oldest), "{listed}");
    let take = (oldest - 2).to_string();
    let film = format!("{take}.mov");
    world.vetogate(&["restore", &oldest.to_string(), &film, "--to", "../old"]).succeeded();
    assert!(world.read(format!("../old/{film}")).starts_with(&take));
}

#[test]
#[ignore = "needs bash"]
fn a_dropped_stash_and_branch_come_back_after_git_has_pruned_them() {
    let world = World::guarded("");
    world.git(&["switch", "-qc", "idea"]);
    world.write("idea.md", "only here\n");
    world.commit();
    world.git(&["switch", "-q", "main"]);
    world.write("README.md", "stashed\n");
    world.git(&["stash", "-q"]);
    confirm(&world, "git stash clear; git branch -D idea");
    world.git(&["reflog", "expire", "--expire=now", "--all"]);
    world.git(&["gc", "-q", "--prune=now"]);

    world.vetogate(&["restore", "1"]).succeeded();
    assert_eq!(world.git(&["show", "idea:idea.md", "stash:README.md"]), "only here\nstashed\n");
}

#[test]
fn the_request_names_what_is_too_large_to_keep_and_the_rest_is_kept() {
    let world = World::guarded("[restore]\nmegabytes = 1\n");
    world.write("film.mov", &"x".repeat(1_000_001));
    world.write("notes.md", "small\n");
    world.bash("rm film.mov notes.md").asks("No copy can be kept of film.mov");
    for name in ["film.mov", "notes.md"] {
        fs::remove_file(world.project.join(name)).unwrap();
    }
    assert_eq!(world.vetogate(&["restore", "--json"]).json()[0]["files"], json!(["notes.md"]));
}

#[test]
#[ignore = "needs bash"]
fn an_agent_reaches_no_copy_unasked() {
    let world = World::guarded("");
    confirm(&world, "rm .env");
    world.bash("vetogate restore").passes();
    world.bash("vetogate restore 1 --to /tmp/x").asks("work.restore");
    world.bash("cat ~/.local/state/vetogate/snapshots/a/objects/1/0").asks("secret.read");
}

#[test]
#[ignore = "needs bash"]
fn a_copy_that_has_run_out_is_not_offered() {
    let world = World::guarded("");
    confirm(&world, "rm .env");
    let stored = files_below(&world.system().state.snapshots());
    let index = stored.into_iter().find(|it| it.ends_with("records/1.json")).unwrap();
    let mut copy: serde_json::Value = serde_json::from_str(&world.read(&index)).unwrap();
    copy["expires"] = copy["made"].clone();
    world.write(&index, &copy.to_string());
    assert!(world.vetogate(&["restore", "1"]).stderr.contains("there is no snapshot 1"));
}

#[test]
#[ignore = "makes 4,000 files"]
fn in_a_large_project_an_ask_keeps_what_the_call_names_unless_it_may_destroy_more() {
    let world = &World::guarded("");
    (0..4000).for_each(|number| world.write(format!("many/{number:0>240}"), ""));
    world.git(&["add", "many"]);
    world.git(&["commit", "-qm", "Add many files"]);
    for (command, keeps_all) in [("rm notes/a.md", false), ("git clean -fq notes/a.md", true)] {
        world.write("notes/a.md", "an idea\n");
        world.write("notes/b.md", "another\n");
        confirm(world, command);
        fs::remove_file(world.project.join("notes/b.md")).unwrap();
        let listed = world.vetogate(&["restore", "--json"]).json();
        let taken = listed
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["call"].to_string().contains(command))
            .unwrap();
        let number = taken["number"].to_string();
        world.vetogate(&["restore", &number]).succeeded();
        world.vetogate(&["restore", &number, "notes/b.md"]);
        assert_eq!(world.read("notes/a.md"), "an idea\n");
        assert_eq!(world.project.join("notes/b.md").exists(), keeps_all, "{command}");
    }
}
