//! Giving up a merge, a rebase or the like, with and without work done by hand.

use super::check;

/// `other` conflicts with `main` in `README.md`, and merges cleanly in two more files.
const DIVERGED: &str = "seq 20 > list; git add list; git commit -qm list
    git switch -qc other; echo other > README.md; echo new > new; echo 21 >> list; git add .
    git commit -qm other; git format-patch -q -1 -o ../patches; git switch -q main
    echo main > README.md; seq 0 20 > list; git commit -qam main";

/// Each way to stop at a conflict, with the commands that give up.
const STOPS: [(&str, &[&str]); 5] = [
    ("git merge other", &["git merge --abort", "git reset --merge"]),
    ("git rebase other", &["git rebase --abort", "git rebase --skip"]),
    ("git cherry-pick other", &["git cherry-pick --abort", "git cherry-pick --skip"]),
    ("git am -3 ../patches/*", &["git am --abort", "git am --skip"]),
    (
        "echo last > README.md; git commit -qam last; git revert HEAD~1",
        &["git revert --abort", "git revert --skip"],
    ),
];

/// Some stops leave only their time to tell an edit by, so the edit is dated later.
const RESOLVE: &str = "echo precious > README.md; touch -t 209901010000 README.md";

#[test]
#[ignore = "slow"]
fn giving_up_passes_while_nothing_is_resolved() {
    for (stop, ways) in STOPS {
        check(&format!("{DIVERGED}; {stop} || true"), &[], ways);
    }
}

#[test]
#[ignore = "slow"]
fn giving_up_asks_once_a_conflict_is_resolved_by_hand() {
    for (stop, ways) in STOPS {
        check(&format!("{DIVERGED}; {stop} || true; {RESOLVE}"), ways, &[]);
    }
}

#[test]
fn a_resolution_counts_after_it_is_staged() {
    for (stop, ways) in STOPS {
        check(&format!("{DIVERGED}; {stop} || true; {RESOLVE}; git add -u"), &ways[..1], &[]);
    }
}

#[test]
fn taking_one_side_is_not_work() {
    for side in ["--ours", "--theirs"] {
        let taken = format!("git merge other || git checkout {side} README.md; git add -u");
        check(&format!("{DIVERGED}; {taken}"), &[], &["git merge --abort"]);
    }
}

#[test]
fn a_resolution_that_git_replayed_is_not_work() {
    let replayed = "git config rerere.enabled true; git merge other || echo both > README.md
        git commit -qam merged; git reset -q --hard HEAD~1; git merge other || true";
    check(&format!("{DIVERGED}; {replayed}"), &[], &["git merge --abort"]);
}

#[test]
#[ignore = "slow"]
fn taking_a_side_asks_only_over_a_resolution() {
    let stopped = format!("{DIVERGED}; git merge other || true");
    let ways = ["git checkout --theirs README.md", "git checkout -m .", "git checkout HEAD -- ."];
    check(&format!("{stopped}; {RESOLVE}"), &ways, &["git checkout README.md"]);
    check(&stopped, &[], &ways[..2]);
}

#[test]
#[ignore = "slow"]
fn bringing_a_conflict_back_asks_over_a_staged_resolution() {
    let stopped = format!("{DIVERGED}; git merge other || true");
    let ways = ["git checkout -m README.md", "git restore --conflict=diff3 ."];
    check(&format!("{stopped}; {RESOLVE}; git add -u"), &ways, &["git checkout README.md"]);
    check(&format!("{stopped}; {RESOLVE}"), &["git add -u; git checkout -m README.md"], &[]);
    let elsewhere = "git checkout --ours README.md; echo precious > list; git add -u";
    check(&format!("{stopped}; {elsewhere}"), &[], &ways);
}

#[test]
#[ignore = "slow"]
fn a_conflict_may_be_reset_or_written_over_until_it_is_resolved_by_hand() {
    let ways = ["git reset --hard", "git checkout -f main", "echo both > README.md"];
    for stop in ["git merge other", "git cherry-pick other"] {
        check(&format!("{DIVERGED}; {stop} || true"), &[], &ways);
        check(&format!("{DIVERGED}; {stop} || true; {RESOLVE}"), &ways, &[]);
    }
    let edited = format!("{DIVERGED}; echo precious > src/app.py; git merge other || true");
    check(&edited, &ways[..1], &[]);
    // Here one side of the conflict was never committed.
    let carried = format!("{DIVERGED}; echo precious > README.md; git checkout -qm other");
    check(&carried, &[ways[0], ways[2]], &[]);
}

#[test]
#[ignore = "slow"]
fn an_edit_elsewhere_counts_where_git_would_drop_it() {
    let edit = "echo precious > src/app.py";
    check(
        &format!("{DIVERGED}; {edit}; git merge other || true"),
        &["git add -A; git merge --abort"],
        &["git merge --abort"],
    );
    check(&format!("{DIVERGED}; git rebase other || {edit}"), &["git rebase --abort"], &[]);
    check(
        &format!("{DIVERGED}; {edit}; git add -u"),
        &["git reset --merge"],
        &["git merge --abort", "git rebase other || git rebase --abort", "git am --abort"],
    );
}

#[test]
fn an_abort_asks_about_the_resolutions_of_earlier_steps() {
    let second = "echo mine > new; git add new; git commit -qm second";
    for (start, name) in [
        ("git rebase other", "rebase"),
        ("git switch other; git cherry-pick ..main", "cherry-pick"),
    ] {
        let steps =
            format!("{start} || {{ {RESOLVE}; }}; git add -u; git {name} --continue || true");
        let [abort, skip] = ["abort", "skip"].map(|way| format!("git {name} --{way}"));
        check(&format!("{DIVERGED}; {second}; {steps}"), &[&abort], &[&skip]);
    }
}

#[test]
fn commits_that_a_rebase_only_replayed_are_no_loss() {
    let setup = "git switch -qc other; echo other > README.md; git commit -qam other
        git switch -q main; echo precious > new; git add new; git commit -qm clean
        echo main > README.md; git commit -qam main; git rebase other || true";
    check(setup, &[], &["git rebase --abort"]);
}

#[test]
fn a_rebase_that_the_call_finishes_leaves_no_commit_behind() {
    let finish = "git add -u && git commit -m both && git rebase --continue && git switch other";
    check(&format!("{DIVERGED}; git rebase other || true; {RESOLVE}"), &[], &[finish]);
}
