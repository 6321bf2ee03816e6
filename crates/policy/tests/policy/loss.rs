use vetogate_effects::{EffectKind, FileState, Target, TargetReach};

use crate::support::*;

fn holding(files: &str, state: FileState) -> World {
    World::new().with(|memory| {
        files.split(' ').fold(memory, |memory, file| memory.file(file, "text").changed(file, state))
    })
}

#[test]
fn deleting_asks_only_about_what_is_not_committed() {
    let world = World::new();
    world.expect(delete, "src/app.py src notes notes/ideas.md", "work.delete");
    world.expect(delete, "src/util.py README.md dist dist/billing node_modules docs/schema", "");
}

#[test]
fn untracked_leftovers_may_go_but_untracked_sources_may_not() {
    let junk = "run.log README.md.orig README.md.bak README.md~ x/__pycache__/a.pyc build/a.js \
        target/debug/a.d";
    holding(junk, FileState::Untracked).expect(delete, junk, "");
    let work = "new.py src/build/new.py lib/new.js tmp/plan.md gone.py.bak build/a.txt";
    holding(work, FileState::Untracked).expect(delete, work, "work.delete");
    let world = holding("app empty", FileState::Untracked)
        .with(|memory| memory.file("app", "\x7fELF code").file("empty", ""));
    world.expect(delete, "app empty", "");
}

#[test]
fn ignored_databases_uploads_and_notes_are_work() {
    let world = holding("dev.sqlite3 NOTES.md config.local.js src/app.js", FileState::Ignored)
        .with(|memory| memory.file("uploads/a.png", "image").changed("uploads", FileState::Ignored))
        .with(|memory| memory.file("tmp/app.db", "rows").changed("tmp", FileState::Ignored))
        .with(|memory| memory.file("lib/index.js", "built").changed("lib", FileState::Ignored));
    let work = "dev.sqlite3 NOTES.md config.local.js uploads uploads/a.png tmp/app.db tmp";
    world.expect(delete, work, "work.delete");
    world.expect(delete, "src/app.js lib", "");
}

#[test]
fn a_rewrite_that_keeps_most_lines_is_an_edit() {
    let world = World::new();
    assert_eq!(world.rules(put("src/app.py", "one\r\ntwo\r\nfour\r\n")), "");
    assert_eq!(world.rules(put("src/app.py", "one\n")), "work.overwrite");
    world.expect(overwrite, "src/app.py notes/ideas.md", "work.overwrite");
    world.expect(overwrite, "src/util.py src/new.py", "");
}

#[test]
fn git_is_not_run_when_names_or_text_settle_it() {
    let world = World::new();
    let effects = [put("src/app.py", "one\ntwo\n"), edit("src/app.py"), overwrite("new.py")];
    let more = [delete("gone"), delete("node_modules"), delete("/tmp/x"), read("README.md")];
    assert_eq!(ids(&world.judge(effects.into_iter().chain(more))), "");
    assert_eq!(world.git_runs.get(), 0);
}

#[test]
fn what_the_agent_made_or_the_call_saved_may_go_by_any_route() {
    let world = World::new().with(|memory| memory.made_by_agent("notes/ideas.md"));
    let reached = |reach| EffectKind::Delete { target: Target::at(path("notes/ideas.md")), reach };
    assert_eq!(world.rules(reached(NAMED)), "");
    assert_eq!(world.rules(reached(TargetReach::default())), "");
    let world = World::new();
    assert_eq!(world.rules(reached(TargetReach::default())), "work.delete");
    assert_eq!(world.rules(reached(TargetReach { named: false, saved: true, placed: false })), "");
}

#[test]
fn without_git_every_file_is_work_and_a_failing_git_asks() {
    for git in [Git::Absent, Git::Fails] {
        let world = World { git, ..World::new() };
        world.expect(delete, "README.md src", "work.delete");
        world.expect(delete, "node_modules missing", "");
    }
    World { git: Git::Absent, ..World::new() }.expect(delete, "dist", "");
}

#[test]
fn many_lost_files_make_one_finding_whose_target_tells_sets_apart() {
    let target = |files: &str| {
        let paths = files.split(' ').map(path).collect();
        let judgement = holding(files, EDITED).judge([EffectKind::Discard(paths)]);
        assert_eq!(ids(&judgement), "work.discard");
        assert_eq!(
            judgement.findings[0].what,
            "throws away uncommitted work in a, b, c, d, e and 2 more"
        );
        judgement.findings[0].target.clone()
    };
    assert_eq!(target("a b c d e f g"), target("g f e d c b a"));
    assert_ne!(target("a b c d e f g"), target("a b c d e f h"));
}

#[test]
fn a_partly_known_path_is_judged_by_what_it_can_be() {
    let world = World::new();
    world.expect(delete, "? ?/* ~/? ~/?/* ./? /tmp/?", "path.unknown");
    world.expect(delete, "src/? notes/?.md src/% not%/id%.md", "work.delete");
    world.expect(delete, "dist/? src/?.o /tmp/tmp.% /tmp/run/? out-%.txt", "");
    world.expect(overwrite, "? ?/out.txt", "path.unknown");
    world.expect(overwrite, "db/migrations/%.sql db/migrations/?", "zone.red");
}
