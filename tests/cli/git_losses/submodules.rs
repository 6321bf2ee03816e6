//! Work inside submodules, which the outer status does not list.

use super::{check, world_after};

/// `lib` is a submodule, and has the submodule `deep`.
const NESTED: &str = "git config --global protocol.file.allow always
    for name in deep lib; do
        git init -q ../$name; echo a > ../$name/a; echo '*.db' > ../$name/.gitignore
        git -C ../$name add .; git -C ../$name commit -qm a
    done
    git -C ../lib submodule -q add ~/deep; git -C ../lib commit -qm deep
    git submodule -q add ~/lib; git commit -qm lib; git submodule -q update --init --recursive
    git branch other";

#[test]
#[ignore = "slow"]
fn a_command_that_recurses_asks_about_edits_in_a_submodule() {
    check(
        &format!("{NESTED}; echo precious > lib/a"),
        &[
            "git reset --hard --recurse-submodules",
            "git checkout -f --recurse-submodules other",
            "git checkout --recurse-submodules .",
            "git restore --recurse-submodules lib",
        ],
        &[
            "git reset --hard",
            "git checkout --recurse-submodules other",
            "git restore --recurse-submodules src",
            "git -C lib stash && git reset --hard --recurse-submodules",
        ],
    );
}

#[test]
#[ignore = "slow"]
fn the_setting_makes_the_plain_commands_recurse() {
    check(
        &format!("{NESTED}; git config submodule.recurse true; echo precious > lib/deep/a"),
        &["git reset --hard", "git switch -f other", "git checkout ."],
        &["git reset --hard --no-recurse-submodules", "git -c submodule.recurse=0 checkout ."],
    );
}

#[test]
#[ignore = "slow"]
fn a_submodule_of_a_submodule_is_reached_only_by_recursion() {
    check(
        &format!("{NESTED}; echo precious > lib/deep/a"),
        &[
            "git submodule update --force --recursive",
            "git submodule foreach --recursive git reset --hard",
            "git submodule deinit -f lib",
        ],
        &["git submodule update --force", "git submodule foreach git reset --hard"],
    );
}

#[test]
fn a_clean_submodule_passes_even_at_another_commit() {
    let world = world_after(&format!(
        "{NESTED}; git -C lib/deep commit -q --allow-empty -m held
        git -C lib/deep branch held; git -C lib checkout -q HEAD~1 2>/dev/null"
    ));
    for command in
        ["git reset --hard --recurse-submodules", "git checkout .", "git submodule update"]
    {
        world.bash(command).passes();
    }
}

#[test]
#[ignore = "slow"]
fn removing_a_submodule_takes_its_ignored_files() {
    check(
        &format!("{NESTED}; echo precious > lib/dev.db"),
        &["git submodule deinit lib", "git rm lib"],
        &["git reset --hard --recurse-submodules"],
    );
}

#[test]
#[ignore = "slow"]
fn an_update_asks_before_it_leaves_a_commit_that_was_made_in_a_submodule() {
    let commit = "cd lib; git checkout -q --detach; echo precious > a; git commit -qam mine";
    check(
        &format!("{NESTED}; {commit}"),
        &["git submodule update", "git reset --hard --recurse-submodules"],
        &["git submodule update --merge", "git add lib && git submodule update"],
    );
}

#[test]
#[ignore = "slow"]
fn a_new_file_in_a_submodule_that_is_not_checked_out_is_work() {
    let empty = format!("{NESTED}; git submodule -q deinit -f lib");
    for index in ["true", "git update-index --split-index"] {
        check(
            &format!("{empty}; {index}; mkdir lib/new; echo precious > lib/new/notes.md"),
            &["rm lib/new/notes.md", "rm -r lib", "git stash -u; rm -r lib/new"],
            &["git reset --hard", "git clean -fd"],
        );
    }
    world_after(&empty).bash("rm -r lib").passes();
}
