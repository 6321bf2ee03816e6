//! Edits in files that are marked `--assume-unchanged` or `--skip-worktree`.

use super::{check, sh, world_after};

fn edited(mark: &str) -> String {
    format!(
        "git switch -qc other; echo other > README.md; git commit -qam other; git switch -q main
        git update-index --{mark} README.md src/app.py; echo precious > README.md"
    )
}

#[test]
#[ignore = "slow"]
fn removing_or_replacing_a_marked_file_asks_only_if_it_is_edited() {
    for mark in ["assume-unchanged", "skip-worktree"] {
        check(
            &edited(mark),
            &["rm README.md", "echo x > README.md", "git commit -qam x; cp .gitignore README.md"],
            &["rm src/app.py", "git add -A && git commit -m x"],
        );
    }
}

#[test]
#[ignore = "slow"]
fn git_overwrites_a_file_that_it_assumes_unchanged() {
    check(
        &edited("assume-unchanged"),
        &["git reset --hard", "git checkout -- README.md", "git restore .", "git rm README.md"],
        &[
            "git checkout -- src",
            "git checkout other",
            "git stash",
            "git update-index --no-assume-unchanged README.md && git stash",
        ],
    );
    check(
        &(edited("assume-unchanged") + "; echo x >> .gitignore"),
        &["git stash"],
        &["git stash -- .gitignore"],
    );
}

#[test]
fn git_mostly_spares_a_file_that_it_skips() {
    check(
        &edited("skip-worktree"),
        &[
            "git checkout other -- README.md",
            "git restore --ignore-skip-worktree-bits README.md",
            "git update-index --no-skip-worktree README.md && git checkout README.md",
        ],
        &["git reset --hard", "git checkout .", "echo x >> .gitignore; git stash"],
    );
}

#[test]
fn a_mark_is_found_in_every_form_of_index() {
    for form in ["--index-version 3", "--index-version 4", "--split-index"] {
        let world = world_after(&format!(
            "git update-index --skip-worktree src/app.py README.md; git update-index {form}
            touch -t 200101010000 README.md; echo \"print('APP')\" > src/app.py"
        ));
        world.bash("rm src/app.py").asks("uncommitted work in src/app.py");
        world.bash("rm README.md").passes();
    }
}

#[test]
fn a_marked_secret_is_not_taken_for_part_of_a_commit() {
    let world = world_after("git add -f .env; git commit -qm env");
    sh(&world, "git update-index --skip-worktree .env; echo KEY=mine >> .env");
    world.bash("git add -A && git commit -am x").passes();
}
