//! Linked worktrees that are moved or removed.

use super::{check, sh, world_after};
use crate::support::World;

const ADDED: &str = "echo '*.db' >> .gitignore; git commit -qam ignore; git worktree add -q ../wt";

#[test]
#[ignore = "slow"]
fn a_moved_or_copied_worktree_is_judged_like_any_other() {
    for how in ["mv", "cp -R"] {
        let edited = |to| format!("{ADDED}; {how} ../wt {to}; echo precious > {to}/README.md");
        check(
            &edited("moved"),
            &["git -C moved reset --hard", "cd moved && git checkout ."],
            &["cd moved && git checkout src", "cd moved && git stash && git reset --hard"],
        );
        let world = world_after(&edited("../moved"));
        world.bash("git -C ../moved reset --hard").asks("README.md");
        world.bash_in("../moved", "git checkout .").asks("README.md");
        world.git(&["-C", "../moved", "stash"]);
        world.bash("git -C ../moved reset --hard").passes();
    }
}

#[test]
fn a_planted_git_file_that_names_a_worktree_moves_no_zone() {
    let world = World::guarded("[zones]\nauthority = [\"brain/voice.md\"]\n");
    sh(&world, &format!("{ADDED}; mkdir brain; cp ../wt/.git brain"));
    world.bash_in("brain", "touch voice.md").denies("voice.md");
}

#[test]
#[ignore = "slow"]
fn removing_a_worktree_asks_about_what_git_would_not_refuse_to_remove() {
    for work in [
        "echo precious > dev.db",
        "git update-index --assume-unchanged README.md; echo precious > README.md",
        "git config status.showUntrackedFiles no; echo precious > new.txt",
        "git switch -q --detach; echo precious > README.md; git commit -qam mine",
    ] {
        let removals = ["git worktree remove ../wt", "git worktree remove --force wt"];
        check(&format!("{ADDED}; cd ../wt; {work}"), &removals, &[]);
    }
    check(&format!("{ADDED}; echo precious > ../wt/new.txt"), &[], &["git worktree remove ../wt"]);
}

#[test]
fn copies_links_and_what_tools_made_go_with_a_worktree_in_silence() {
    let world = world_after(&format!(
        "{ADDED}; printf 'node_modules\\n.husky\\n' >> .git/info/exclude; mkdir -p .husky/_
        echo hook > .husky/_/h; echo rows > dev.db; cp -R .env .husky ../wt; cd ../wt
        ln -s ../project/dev.db; mkdir -p dist node_modules/a
        echo built | tee dist/app.js > node_modules/a/index.js"
    ));
    let removals = ["git worktree remove ../wt", "git worktree remove \"$(pick)\""];
    removals.iter().for_each(|removal| world.bash(removal).passes());
    world.write("../wt/.env", "API_KEY=another\n");
    removals.iter().for_each(|removal| world.bash(removal).asks(".env"));
}

#[test]
fn an_agents_settings_go_with_their_worktree_as_any_other_file() {
    let world = world_after(&format!("{ADDED}; echo .claude >> .git/info/exclude"));
    let hook = r#"{"hooks":{"PreToolUse":[{"hooks":[{"command":"vetogate-hook claude"}]}]}}"#;
    world.write("../wt/.claude/settings.local.json", hook);
    let answer = world.bash("git worktree remove ../wt");
    answer.asks("[work.discard]");
    assert!(!answer.reason.contains("[settings."), "{}", answer.reason);
}
