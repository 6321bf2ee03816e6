use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use vetogate_sys::Lock;

use super::with_unsaved_work;
use crate::support::files::{files_below, files_holding};
use crate::support::mock::eventually;
use crate::support::session::{Agent, sh};
use crate::support::{HOOK, World, run};

const SMALL_BUDGET: &str = "[restore]\nmegabytes = 1\n";

impl World {
    fn copies_of(&self, text: &str) -> usize {
        files_holding(&self.system().state.snapshots(), text).len()
    }

    fn store_bytes(&self) -> u64 {
        let files = files_below(&self.system().state.snapshots());
        files.iter().map(|it| it.metadata().unwrap().len()).sum()
    }
}

#[test]
fn nothing_is_stored_twice_or_that_git_has_and_the_repository_is_not_written_to() {
    let world = with_unsaved_work("");
    world.write("copy/of-notes.md", "only here\n");
    let stamps = || {
        let stamp = |it: PathBuf| (it.metadata().map(|it| (it.ctime(), it.ctime_nsec())).ok(), it);
        Vec::from_iter(files_below(&world.project).into_iter().map(stamp))
    };
    let before = stamps();
    let agent = Agent::start(&world, "session", "Look around");
    agent.stop();
    agent.prompt("Look again");
    assert_eq!(stamps(), before);
    assert_eq!([world.copies_of("only here"), world.copies_of("CREATE TABLE")], [1, 0]);
    for path in files_below(&world.system().state.snapshots()) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn only_what_is_provably_a_tools_own_is_left_out() {
    let world = World::guarded("");
    world.write("web/package.json", "{}");
    world.write("web/node_modules/left-pad/index.js", "installed");
    world.write("target/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55");
    world.write("target/app", "compiled");
    let names = ["node_modules/a", "dist/b", "cache/c", "tmp/d.log", "venv/e", "__pycache__/f"];
    names.iter().for_each(|name| world.write(name, &format!("by hand: {name}")));
    Agent::start(&world, "session", "Go");
    assert_eq!(["installed", "compiled", "by hand"].map(|it| world.copies_of(it)), [0, 0, 6]);
}

#[test]
fn what_is_too_large_is_named_once_and_never_promised() {
    let world = with_unsaved_work(SMALL_BUDGET);
    world.write("film.mov", &"x".repeat(1_000_001));
    let agent = Agent(&world, "session");
    assert!(agent.prompt("Go").contains("keeps no copy of film.mov: a file may take up to 1 MB"));
    assert_eq!([agent.stop(), agent.prompt("Go on")], ["", ""]);
    agent.opaquely("rm film.mov notes.md");
    let notice = agent.stop();
    assert!(notice.contains("No copy was kept of film.mov."), "{notice}");
    let undone = world.undo();
    assert!(undone.code == 1 && undone.stdout.contains("no copy   film.mov"), "{undone:?}");
    assert!(world.has("notes.md"));
}

#[test]
#[ignore = "slow"]
fn a_full_store_keeps_the_only_copy_of_what_is_gone() {
    let world = with_unsaved_work(SMALL_BUDGET);
    let agent = Agent::start(&world, "session", "Tidy up");
    agent.opaquely("rm notes.md; git branch -qD idea; git reflog expire --expire=now --all");
    let notice = agent.stop();
    sh(&world, "git gc -q --prune=now");
    for version in 10..30 {
        world.write("dev.sqlite", &version.to_string().repeat(450_000));
        agent.prompt("Go on");
        agent.stop();
    }
    assert!(world.store_bytes() < 8_000_000, "{}", world.store_bytes());
    assert_eq!([world.copies_of("101010"), world.copies_of("282828")], [0, 1]);
    world.follow(&notice);
    assert_eq!(world.read("notes.md"), "only here\n");
    assert_eq!(world.git(&["show", "idea:idea.md"]), "idea\n");
}

#[test]
fn what_an_earlier_call_wrote_is_saved_before_one_that_may_destroy_it() {
    let world = World::guarded("");
    let agent = Agent::start(&world, "session", "Write a draft");
    agent.bash("echo 'an hour of work' > draft.md").passes();
    agent.bash("cat draft.md").passes();
    assert_eq!(world.snapshots().len(), 2);
    agent.opaquely("rm draft.md");
    let number = world.snapshots().pop().unwrap()["number"].to_string();
    world.vetogate(&["restore", &number]).succeeded();
    assert_eq!(world.read("draft.md"), "an hour of work\n");
}

#[test]
#[ignore = "takes a minute"]
fn what_a_program_writes_is_saved_while_its_call_still_runs() {
    let world = World::guarded("");
    Agent::start(&world, "session", "Train the model").call("train", None).passes();
    world.write("results.csv", "the first epoch\n");
    let deadline = Instant::now() + Duration::from_mins(3);
    while world.snapshots().last().unwrap()["reason"] != "interval" {
        assert!(Instant::now() < deadline, "no snapshot was taken");
        std::thread::sleep(Duration::from_secs(2));
    }
    assert_eq!(world.copies_of("the first epoch"), 1);
}

/// A wrapper around the client may wait for the end of a pipe that the hook has inherited.
#[test]
fn the_process_that_outlives_the_hook_holds_none_of_its_pipes() {
    let world = World::guarded("");
    let mut prompt = world.payload("", ().into());
    (prompt["hook_event_name"], prompt["prompt"]) = ("UserPromptSubmit".into(), "Go".into());
    let mut hook = world.command("sh");
    run(hook.args(["-c", r#""$0" claude 7>&1"#, HOOK]), prompt.to_string().as_bytes()).succeeded();
    let lock = |it: &PathBuf| it.extension().is_some_and(|it| it == "ticker-lock");
    let sessions = world.system().state.sessions();
    eventually(|| files_below(&sessions).into_iter().find(lock).filter(|it| Lock::is_held(it)));
}

#[test]
fn a_damaged_copy_is_never_written_and_is_made_anew_at_the_next_session() {
    let world = with_unsaved_work("");
    Agent::start(&world, "first", "Go").stop();
    let copy = files_holding(&world.system().state.snapshots(), "only here").pop().unwrap();
    fs::write(&copy, "ONLY HERE\n").unwrap();
    world.vetogate(&["restore", "2", "notes.md", "--to", "../old"]).is_refused_for("damaged");
    assert!(!world.has("../old/notes.md"));
    Agent::start(&world, "second", "Go").opaquely("rm notes.md");
    world.undo().succeeded();
    assert_eq!(world.read("notes.md"), "only here\n");
}

#[test]
fn a_snapshot_that_fails_is_made_up_for_at_the_next_chance() {
    let world = with_unsaved_work("");
    let agent = Agent::start(&world, "session", "Tidy up");
    let files = files_below(&world.system().state.snapshots());
    let lock = files.iter().find(|it| it.with_file_name("store.json").exists()).unwrap();
    let lock = lock.with_file_name("lock");
    let while_broken = |event: &dyn Fn() -> String| {
        fs::remove_file(&lock).unwrap();
        fs::create_dir(&lock).unwrap();
        assert!(event().contains("could not take a snapshot"));
        fs::remove_dir(&lock).unwrap();
    };
    agent.opaquely("rm notes.md");
    while_broken(&|| agent.stop());
    assert!(agent.prompt("Go on").contains("notes.md"));
    agent.stop();

    while_broken(&|| agent.prompt("Once more"));
    agent.opaquely("rm .env");
    assert!(agent.stop().contains(".env"));
}

#[test]
fn the_list_blames_no_call_for_what_it_did_not_do() {
    let world = World::guarded("");
    world.write("notes.md", "only here\n");
    let agent = Agent::start(&world, "session", "Work");
    agent.bash("echo 1 > new.md").passes();
    agent.pretend("acmectl status").passes();
    agent.call("rm notes.md", None).asks("");
    let list = || world.vetogate(&["restore", "--all"]).succeeded().stdout;
    let listed = list();
    assert!(listed.contains("Before Bash: acmectl status"), "{listed}");
    assert!(listed.contains("not seen to run, Bash: rm notes.md"), "{listed}");
    assert!(!listed.contains("changed later:"), "{listed}");

    world.write("new.md", "2\n");
    agent.bash("rm notes.md").asks("");
    let listed = list();
    assert!(listed.contains("acmectl status\n     changed later: new.md\n"), "{listed}");
    assert!(listed.contains("Before Bash: rm notes.md\n     changed later: notes.md"), "{listed}");
}
