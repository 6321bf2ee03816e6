//! Commits that only a detached `HEAD`, a tag or another ref holds.

use super::{check, world_after};

const DETACHED: &str = "git switch -q --detach; echo precious > README.md; git commit -qam Mine";

#[test]
#[ignore = "slow"]
fn leaving_commits_that_were_made_on_a_detached_head_asks() {
    check(
        DETACHED,
        &[
            "git checkout main",
            "git switch -",
            "git switch -c new main",
            "git checkout HEAD~1",
            "git reset --hard main",
            "git rebase main main",
        ],
        &[
            "git switch -c keep",
            "git branch keep && git checkout main",
            "git tag keep && git switch main",
            "git checkout -B main",
            "git reset --hard",
            "git rebase main",
        ],
    );
    world_after(DETACHED).bash("git switch main").asks("Mine");
}

#[test]
fn a_commit_that_the_call_itself_makes_and_leaves_asks() {
    check(
        "echo precious > README.md",
        &["git switch --detach && git commit -am x && git switch main"],
        &["git switch --detach && git commit -am x && git switch -c keep && git switch main"],
    );
}

#[test]
fn leaving_what_is_held_visited_or_merged_on_trial_passes() {
    let topic = "git switch -qc topic; echo a > a; git add a; git commit -qm a; git switch -q main";
    for setup in [
        format!("{DETACHED}; git branch keep"),
        "git switch -q --detach HEAD~1".to_owned(),
        "git commit -q --amend -m Again; git switch -q --detach HEAD@{1}".to_owned(),
        format!("{topic}; git commit -q --allow-empty -m b; git switch -qd; git merge -q topic"),
    ] {
        check(&setup, &[], &["git switch main"]);
    }
}

#[test]
#[ignore = "slow"]
fn dropping_the_only_tag_or_ref_that_holds_commits_asks() {
    check(
        &format!("{DETACHED}; git tag -am Old old; git switch -q main; git tag v1"),
        &[
            "git tag -d old",
            "git tag -f old",
            "git update-ref -d refs/tags/old",
            "git tag | xargs git tag -d",
        ],
        &["git tag -d v1", "git tag -f v1 HEAD~1", "git branch keep old && git tag -d old"],
    );
    check(
        &format!("{DETACHED}; git update-ref refs/backup/a HEAD; git switch -q main"),
        &["git update-ref -d refs/backup/a", "git update-ref refs/backup/a main"],
        &["git update-ref refs/backup/b main"],
    );
}

#[test]
fn a_tag_and_a_branch_with_the_same_commits_cannot_both_go() {
    check(
        &format!("{DETACHED}; git tag twin; git branch twin; git switch -q main"),
        &["git tag -d twin && git branch -D twin", "git branch -D twin && git tag -d twin"],
        &["git tag -d twin", "git branch -D twin"],
    );
}

#[test]
fn git_is_asked_where_the_log_of_head_is_no_file() {
    let unlogged = "git config core.logAllRefUpdates false; rm -r .git/logs";
    check(&format!("{unlogged}; {DETACHED}"), &["git switch main"], &[]);
    check(&format!("{unlogged}; git switch -q --detach"), &[], &["git switch main"]);
}

#[test]
fn the_prompt_says_only_what_is_known_of_a_tag() {
    let world = world_after(&format!("{DETACHED}; git tag old; git switch -q main"));
    world.bash("git tag -l | xargs git tag -d").asks("a commit that only a tag holds: Mine");
    // A remote may have the tag, and this clone cannot tell.
    world.bash("git tag -d old").asks("Why: No other branch or tag in this clone");
}

#[test]
fn a_branch_may_go_once_it_is_squashed_into_the_current_one() {
    let squashed = "git switch -qc topic; echo a > a; git add a; git commit -qm a
        git switch -q main; git merge -q --squash topic; git commit -qm Squashed
        echo later >> README.md; git commit -qam Later";
    check(squashed, &[], &["git branch -D topic"]);
    let more = "git switch -q topic; echo precious >> a; git commit -qam More; git switch -q main";
    check(&format!("{squashed}; {more}"), &["git branch -D topic"], &[]);
}
