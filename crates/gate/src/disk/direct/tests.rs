//! Each shortcut against git's own answer.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use vetogate_sys::Checkout;

use super::head::Head;
use super::is_missing;
use super::staged::staged;
use crate::disk::tests::Scratch;

/// Many versions of the same files, so that a pack holds chains of deltas.
const HISTORY: &str = "mkdir -p src/deep src-old 'é d'; seq 1 20000 > src/long; echo x > 'é d/x'
    echo o > src-old/o; ln -s a link; for n in 1 2 3 4 5 6; do
    for m in $(seq 1 20); do echo $m > src/deep/f$n-$m; done
    sed \"${n}000,${n}500d\" src/long > t; mv t src/long; git add .; git commit -qm $n; done";

fn checkout(scratch: &Scratch) -> Checkout {
    Checkout::at(&scratch.root).unwrap()
}

fn staged_by_us(scratch: &Scratch) -> Option<BTreeSet<OsString>> {
    let checkout = checkout(scratch);
    let index = fs::read(checkout.index_file()).unwrap();
    Some(staged(&Head::of(&checkout)?, &index)?.into_keys().collect())
}

#[test]
fn every_committed_file_is_read_whether_loose_or_packed() {
    let scratch = Scratch::new();
    scratch.sh(HISTORY);
    for step in ["true", "git gc -q", "git checkout -q HEAD~4", "git repack -qadf --depth=50"] {
        scratch.sh(step);
        let head = Head::of(&checkout(&scratch)).unwrap();
        for name in scratch.sh("git ls-files -z").split_terminator('\0').filter(|it| *it != "link")
        {
            let stored = head.find(Path::new(name)).unwrap().unwrap();
            let on_disk = fs::read(scratch.root.join(name)).unwrap();
            assert!(head.objects.read(&stored.id) == Some(on_disk), "{step}: {name}");
        }
        for name in ["none", "a/below", "src/deep/none"] {
            assert_eq!(head.find(Path::new(name)), Some(None), "{step}: {name}");
        }
    }
    let deltas = scratch.sh("git verify-pack -s .git/objects/pack/*.idx");
    assert!(deltas.contains("chain length = 2"), "{deltas}");
}

#[test]
fn what_is_staged_is_what_git_lists() {
    let scratch = Scratch::new();
    scratch.sh(HISTORY);
    for step in [
        "true",
        "mv .git ../first; git clone -qs --bare ../first .git; git config core.bare false; git reset -q",
        "echo y >> src/deep/f1-1; git add src",
        "git write-tree",
        "git rm -rq src-old; git mv b 'é d/b'",
        "chmod +x a; git add a; git gc -q",
        "git commit -qm more; git update-index --index-version 4",
        "git reset -q --soft HEAD~3",
        "git reset -q --hard; rm a; mkdir a; echo a > a/in; git add -A",
        "git reset -q --hard; rm -r src; echo s > src; git add -A",
        "git commit -qm flat; git checkout -qb side HEAD~1; echo s >> src/long; git commit -qam side",
        "git merge -q main || true",
    ] {
        scratch.sh(step);
        let listed = scratch.sh("git diff --cached --no-renames --name-only -z");
        let listed = listed.split_terminator('\0').map(OsString::from).collect();
        assert_eq!(staged_by_us(&scratch), Some(listed), "{step}");
    }
}

#[test]
fn other_layouts_are_left_to_git() {
    for step in [
        "git update-index --split-index",
        "git checkout -q --orphan new",
        "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm first",
        "git gc -q; for pack in .git/objects/pack/*.pack; do chmod u+w $pack; truncate -s 40 $pack; done",
    ] {
        let scratch = Scratch::new();
        scratch.sh(step);
        assert_eq!(staged_by_us(&scratch), None, "{step}");
    }
}

#[test]
fn a_name_is_missing_only_where_git_cannot_check_it_out() {
    let scratch = Scratch::new();
    scratch.sh("git branch topic/x; git tag one; git update-ref refs/remotes/origin/theirs HEAD
        git update-ref refs/remotes/origin/HEAD HEAD; git update-ref refs/notes/mine HEAD");
    let described = format!("one-1-g{}", scratch.sh("git rev-parse --short HEAD").trim());
    for step in ["true", "git pack-refs --all"] {
        scratch.sh(step);
        let known = ["topic/x", "one", "theirs", "origin/theirs", "origin", "notes/mine", "HEAD"];
        for name in known.into_iter().chain(["main~0", "abcd", &described]) {
            assert!(!is_missing(&checkout(&scratch), name), "{step}: {name}");
        }
        for name in ["topic/y", "two", "origin/mine"] {
            assert!(is_missing(&checkout(&scratch), name), "{step}: {name}");
        }
    }
}
