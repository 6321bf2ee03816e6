//! Uncommitted lines that a call takes to another name before git puts files back.

use super::check;

const EDITED: &str = "echo precious >> src/app.py";

#[test]
#[ignore = "slow"]
fn an_edit_is_followed_through_git_mv() {
    check(
        EDITED,
        &[
            "git mv src/app.py src/b.py && git reset --hard",
            "git mv src/app.py src/b.py && git rm -f src/b.py",
            "git mv src/app.py src/b.py && git checkout src/b.py",
            "git mv src lib && git restore lib",
            "git mv src/app.py . && git mv app.py b.py && git commit -m Move && git checkout -f",
            "for f in $(ls src); do git mv src/$f src/old_$f; done; git reset --hard",
        ],
        &[
            "git mv src/app.py src/b.py && git clean -fd",
            "git mv src/app.py src/b.py && git commit -am Move && git reset --hard",
            "git mv src/app.py src/b.py && git stash && git reset --hard",
            "git mv README.md b.md && git rm -f b.md",
        ],
    );
}

#[test]
fn a_moved_file_is_lost_where_git_tracks_its_new_name() {
    check(
        "echo precious > src/new.py",
        &[
            "mv src/new.py b.py && git add b.py && git reset --hard",
            "mv src/new.py README.md && git checkout README.md",
            "git mv src lib && git clean -fd",
        ],
        &[
            "mv src/new.py b.py && git reset --hard",
            "cp src/new.py README.md && git checkout README.md",
            "git mv src lib && git reset --hard",
        ],
    );
}
