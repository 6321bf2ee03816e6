//! Ignored files, which git overwrites and removes without a word.

use super::{check, world_after};

/// `other` tracks `local.cfg` and `data/rows.csv`, which are ignored on `main`.
const TRACKED_ELSEWHERE: &str = "printf 'local.cfg\\ndata\\n' >> .gitignore; git commit -qam ignore
    git branch plain; git switch -qc other; mkdir data dist
    echo shared | tee local.cfg dist/app.js > data/rows.csv
    git add -f local.cfg data dist; git commit -qm track; git switch -q main
    git commit -q --allow-empty -m later";

#[test]
#[ignore = "slow"]
fn moving_to_a_revision_that_tracks_an_ignored_file_asks() {
    check(
        &format!("{TRACKED_ELSEWHERE}; git branch copy; echo precious > local.cfg"),
        &[
            "git checkout other",
            "git switch -",
            "git switch -c new other",
            "git merge other",
            "git rebase other",
            "git cherry-pick other",
            "git reset --keep other",
        ],
        &[
            "git checkout plain",
            "git checkout --no-overwrite-ignore other",
            "git merge plain",
            "git stash -a && git checkout other",
        ],
    );
}

#[test]
fn a_branch_that_only_a_remote_has_counts_too() {
    let remote = "git remote add origin ../gone; git update-ref refs/remotes/origin/theirs other";
    check(
        &format!("{TRACKED_ELSEWHERE}; {remote}; echo precious > local.cfg"),
        &["git switch theirs"],
        &["git switch nowhere"],
    );
}

#[test]
#[ignore = "slow"]
fn a_file_in_an_ignored_folder_or_in_the_place_of_one_counts() {
    for work in ["mkdir data; echo precious > data/rows.csv", "echo precious > data"] {
        let setup = format!("{TRACKED_ELSEWHERE}; {work}");
        check(&setup, &["git checkout other", "git checkout -f other"], &[]);
    }
    let folder = "mkdir local.cfg; echo precious > local.cfg/a";
    check(&format!("{TRACKED_ELSEWHERE}; {folder}"), &["git checkout other"], &[]);
    let inside = "mkdir data; echo precious > data/rows.csv";
    check(&format!("{TRACKED_ELSEWHERE}; {inside}"), &["git checkout other -- data"], &[]);
}

#[test]
fn the_same_contents_a_neighbour_and_build_output_are_no_loss() {
    let files = "echo shared > local.cfg; mkdir data dist; echo precious > data/mine.csv
        echo built > dist/app.js";
    check(&format!("{TRACKED_ELSEWHERE}; {files}"), &[], &["git checkout other"]);
}

#[test]
fn a_merge_brings_back_no_file_that_this_branch_stopped_tracking() {
    check(
        "echo old > local.cfg; git add local.cfg; git commit -qm track; git switch -qc other
        git commit -q --allow-empty -m other; git switch -q main; echo local.cfg >> .gitignore
        git rm -q --cached local.cfg; git commit -qam untrack; echo precious > local.cfg",
        &["git checkout other", "git revert HEAD"],
        &["git merge other", "git cherry-pick other"],
    );
}

#[test]
#[ignore = "slow"]
fn narrowing_a_sparse_checkout_asks_about_ignored_files_outside_the_cone() {
    let setup = "mkdir -p app/api web; echo a | tee app/a app/api/a > web/a
        echo '*.db' >> .gitignore; git add -A; git commit -qm app; echo precious > app/api/dev.db";
    check(
        setup,
        &[
            "git sparse-checkout set web",
            "git sparse-checkout set app/ui",
            "git sparse-checkout init",
        ],
        &[
            "git sparse-checkout set app",
            "git sparse-checkout set web app/api/v1/",
            "git sparse-checkout set --no-cone web",
            "git sparse-checkout list; git sparse-checkout reapply; git sparse-checkout disable",
        ],
    );
    check(&format!("{setup}; echo new > app/new"), &[], &["git sparse-checkout set web"]);
    let sparse = format!("{setup}; git sparse-checkout set app");
    check(&sparse, &["git sparse-checkout set web"], &["git sparse-checkout add web"]);
}

#[test]
fn a_folder_that_is_ignored_whole_outlasts_a_sparse_checkout() {
    let world = world_after("echo data >> .gitignore; mkdir data; echo rows > data/rows.csv");
    world.bash("git sparse-checkout set src").passes();
}

#[test]
fn a_hard_reset_overwrites_a_file_that_was_just_untracked() {
    let untracked = "git rm -q --cached README.md";
    let resets = ["git reset --hard", "git checkout -f main"];
    check(&format!("{untracked}; echo precious > README.md"), &resets, &[]);
    check(untracked, &[], &resets);
}

#[test]
fn a_commit_that_is_not_fetched_yet_is_in_nothings_way() {
    let world = world_after("true");
    for command in ["checkout", "cherry-pick", "revert", "merge", "rebase"] {
        world.bash(&format!("git fetch && git {command} {}", "c1".repeat(20))).passes();
    }
}
