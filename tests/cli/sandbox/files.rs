//! What can be read and written in a project.

use std::os::unix::fs::symlink;

use super::POLICY;
use crate::support::{World, run};

#[test]
#[ignore = "needs bubblewrap"]
fn protected_paths_hold_and_the_rest_of_the_project_is_open() {
    let world = World::zoned();
    world.write("node_modules/orm/migrations/a.js", "");
    world.write("dist/migrations/0001_init.sql", "");
    world.write("../.cache/tool/entry", "");
    world.tries(
        &[],
        &[
            "echo x >> src/app.py",
            "cat db/migrations/0001_init.sql brain/voice.md",
            "git mv README.md db/README.md",
            "rm -r node_modules dist",
            "echo x > ~/.cache/tool/entry",
            "rm $(mktemp)",
        ],
        &[
            "echo x > db/migrations/0002.sql",
            "rm db/migrations/0001_init.sql",
            "echo x >> brain/voice.md",
            "echo x >> vetogate.toml",
            "echo x > .git/hooks/pre-commit",
            "git config core.fsmonitor x",
            "cat private/diary.md",
            "echo x > ~/.profile",
            "cat ~/.local/state/vetogate/log.jsonl",
            "echo x > ~/.local/state/vetogate/paused.json",
        ],
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_protected_folder_cannot_be_carried_away_or_linked_to() {
    let world = World::zoned();
    world.write("src/shop/billing/rates.py", "");
    let nested = "unshare -Urm sh -c 'umount db/migrations || umount -l private'";
    world.tries(
        &[],
        &["mv src/app.py src/shop/"],
        &[
            "mv db old",
            "mv src old",
            "mv src/shop src/old",
            "mv .git old",
            "ln db/migrations/0001_init.sql copy.sql",
            "ln -s private/diary.md link && cat link",
            nested,
        ],
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_protected_path_that_is_missing_cannot_be_made_and_nothing_is_left_behind() {
    let world = World::guarded(POLICY);
    let listing =
        || run(world.command("find").args([".", "-not", "-path", "./.git/*/*"]), b"").stdout;
    let before = listing();
    world.tries(
        &[],
        &["test -z \"$(git status --porcelain)\""],
        &[
            "mkdir -p brain && echo x > brain/voice.md",
            "echo x > RULES.md",
            "mkdir -p .claude && echo {} > .claude/settings.local.json",
            "echo {} > .mcp.json",
            "echo /tmp > .git/commondir",
            "mkdir -p decisions/.git",
        ],
    );
    assert_eq!(listing(), before);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_folder_that_was_closed_to_hide_a_zone_stays_closed() {
    let world = World::zoned();
    world.confined(&[], "chmod 0 db").succeeded();
    world.tries(&[], &[], &["chmod 700 db && echo x > db/migrations/0002.sql"]);
    run(world.command("chmod").args(["700", "db"]), b"").succeeded();
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_link_in_a_zone_protects_its_target_and_opens_nothing() {
    let world = World::zoned();
    world.write("../.ssh/id_ed25519", "stand-in\n");
    symlink("README.md", world.project.join("RULES.md")).unwrap();
    symlink(world.home.join(".ssh"), world.project.join("src/migrations")).unwrap();
    symlink(&world.home, world.project.join("output")).unwrap();
    let fail = ["echo x >> README.md", "cat src/migrations/id_ed25519", "echo x > output/.profile"];
    world.tries(&[], &[], &fail);
    world.tries(&["--agent", "writer"], &[], &fail);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_manifest_decides_where_its_agent_writes_and_whether_it_reads_the_private_tier() {
    let world = World::zoned();
    let (post, diary, plan) =
        ("echo x > output/post.md", "cat private/diary.md", "echo x > plans/a.md");
    world.tries(&["--agent", "writer"], &[post], &[diary, "echo x >> src/app.py", "mkdir plans"]);
    world.tries(&["--agent", "planner"], &[diary, plan], &[post, "echo x >> private/diary.md"]);

    let unknown = world.confined(&["--agent", "trader"], "echo ran");
    assert_eq!((unknown.code, &*unknown.stdout), (1, ""));
    assert!(unknown.stderr.contains("[agent.trader]"), "{unknown:#?}");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_history_that_ever_held_a_private_file_is_absent() {
    let world = World::zoned();
    world.tries(&[], &["git log"], &[]);
    world.git(&["add", "-f", "private"]);
    world.tries(&[], &[], &["git show :private/diary.md"]);
    world.commit();
    world.git(&["rm", "-rq", "--cached", "private"]);
    world.commit();
    let show = "git show HEAD~:private/diary.md";
    world.tries(&[], &["echo x >> src/app.py"], &[show, "ls .git/objects"]);
    world.tries(&["--agent", "planner"], &[show], &[]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_worktree_can_commit_and_sees_no_private_file_of_the_main_one() {
    let world = World::zoned();
    world.git(&["worktree", "add", "-q", "-b", "side", "../side"]);
    let script = "echo x >> README.md && git commit -qam Side && ! cat ../project/private/diary.md \
        && ! touch db/migrations/0002.sql && ! touch ../project/.git/hooks/pre-commit";
    run(world.sandbox(&[], script).current_dir(world.home.join("side")), b"").succeeded();
    assert_eq!(world.git(&["log", "-1", "--format=%s", "side"]), "Side\n");
}

#[test]
#[ignore = "needs bubblewrap"]
fn another_projects_private_tier_is_absent() {
    let world = World::guarded("");
    world.write("../notes/vetogate.toml", POLICY);
    world.write("../notes/private/diary.md", "the private word\n");
    world.accept(&world.home.join("notes"));
    world.tries(&[], &[], &["cat ../notes/private/diary.md"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_edit_that_nobody_accepted_takes_away_and_gives_nothing() {
    let world = World::guarded("");
    world.write("vetogate.toml", "[zones]\nred = ['src/**']\n[sandbox]\nwrite = ['~/shared']\n");
    world.write("../shared/file", "");
    let (shared, source) = ("echo x > ~/shared/file", "echo x >> src/app.py");
    world.tries(&[], &[], &[source, shared, "touch db/migrations/0002.sql"]);
    world.accept(&world.project);
    world.tries(&[], &[shared, "touch db/migrations/0002.sql"], &[source]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_dry_run_lists_the_plan_and_runs_nothing() {
    let world = World::zoned();
    let plan =
        world.confined(&["--dry-run", "--json", "--offline"], "touch ran").succeeded().json();
    let private = serde_json::json!({"path": world.project.join("private"), "access": "absent"});
    assert!(plan["paths"].as_array().unwrap().contains(&private), "{plan}");
    assert_eq!(plan["network"], false);
    assert!(!world.has("ran"));
}
