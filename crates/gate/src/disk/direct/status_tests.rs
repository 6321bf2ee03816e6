//! The status and the comparison of commits, against git's own.

use std::collections::BTreeSet;

use vetogate_effects::Change;
use vetogate_sys::Checkout;

use super::Shortcuts;
use crate::disk::git::Git;
use crate::disk::status::Record;
use crate::disk::tests::Scratch;
use crate::disk::{changes, in_the_way};

const FOLDERS: [&str; 7] = [".", "src", "src/deep", "src-old", "out", "out/in", "é d"];
const NAMES: [&str; 8] = ["a", "b.log", "keep.log", "deep", "out", ".env", "#x", "s p"];
const PATTERNS: [&str; 14] = [
    "*.log",
    "!keep.log",
    "out/",
    "/out",
    "out/*",
    "!out/in",
    "deep",
    "src/**/a",
    "**/in/",
    ".*",
    "\\#x",
    "s p  ",
    "[a-b]*\r",
    "!*/",
];

fn listed(records: Vec<Record>) -> Vec<(Change, Option<String>)> {
    let mut all = Vec::from_iter(records.into_iter().map(|it| (it.change, it.committed)));
    all.sort_by_key(|it| format!("{it:?}"));
    all
}

/// Whether the shortcut gave an answer, which is then git's.
fn compare(scratch: &Scratch, scope: &str, story: &str) -> bool {
    let checkout = Checkout::at(&scratch.root).unwrap();
    let scope = if scope == "." { scratch.root.clone() } else { scratch.root.join(scope) };
    let Some(ours) = Shortcuts::default().status(&scratch.system, &checkout, &scope) else {
        return false;
    };
    let mut gits =
        changes::records_of(&Git::new(&scratch.system), &checkout, &checkout.root).unwrap();
    gits.retain(|it| it.change.path.starts_with(&scope));
    assert_eq!(listed(ours), listed(gits), "in {scope:?} after\n{story}");
    true
}

fn random_step(pick: &mut impl FnMut(usize) -> usize) -> String {
    let (folder, name) = (FOLDERS[pick(FOLDERS.len())], NAMES[pick(NAMES.len())]);
    let (file, pattern) = (format!("'{folder}/{name}'"), PATTERNS[pick(PATTERNS.len())]);
    let step = match pick(20) {
        0..=5 => format!("echo more >> {file}"),
        6 | 7 => format!("printf '%s\\n' '{pattern}' >> '{folder}/.gitignore'"),
        8 => format!("printf '%s\\n' '{pattern}' >> \"$(git rev-parse --git-path info/exclude)\""),
        9 => format!("mkdir -p ~/.config/git; printf '%s\\n' '{pattern}' >> ~/.config/git/ignore"),
        10 => format!("rm -rf {file}"),
        11 => format!("ln -s src {file}"),
        12 => format!("touch {file}"),
        13 => format!("git add -f '{folder}'"),
        14 => format!("git rm -rq --cached {file}"),
        15 => format!("mkdir {file}"),
        16 => "git add -A".to_owned(),
        _ => "git add -u; git commit -qm more".to_owned(),
    };
    format!("(mkdir -p '{folder}'; {step}) 2>/dev/null || true\n")
}

#[test]
#[ignore = "runs git some thousand times"]
fn the_status_is_gits_after_any_work() {
    let (mut asked, mut answered) = (0, 0);
    for seed in 1..=40_u64 {
        let mut state = seed;
        let mut pick = |count: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % count
        };
        let (scratch, mut story) = (Scratch::new(), String::new());
        for _ in 0..12 {
            let steps: String = (0..5).map(|_| random_step(&mut pick)).collect();
            scratch.sh(&steps);
            story += &steps;
            for scope in [".", FOLDERS[1 + pick(FOLDERS.len() - 1)], "src/a"] {
                asked += 1;
                answered += usize::from(compare(&scratch, scope, &story));
            }
        }
    }
    assert!(answered * 2 > asked, "only {answered} of {asked} were answered without git");
}

#[test]
fn a_status_of_many_files_and_of_a_worktree_is_gits() {
    let mut scratch = Scratch::new();
    scratch.sh("mkdir many; cd many; seq 1 2100 | xargs touch; git add .; git commit -qm many
        echo edit > 7; rm 8; echo new > new; git worktree add -q ../../second; echo more >> ../../second/a");
    assert!(compare(&scratch, ".", "many files"));
    scratch.root.set_file_name("second");
    assert!(compare(&scratch, ".", "a worktree"));
}

#[test]
fn a_status_that_settings_or_marks_may_change_is_left_to_git() {
    for step in [
        "echo c > a",
        "chmod +x a",
        "git update-index --assume-unchanged a",
        "git update-index --skip-worktree a",
        "echo c > c; git add -N c",
        "git init -q inner",
        "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module",
        "git config core.ignoreCase true",
        "git config --global core.excludesFile ~/ignored",
        "git config include.path other",
        "rm a; mkdir a",
    ] {
        let scratch = Scratch::new();
        assert!(compare(&scratch, ".", "nothing"));
        scratch.sh(step);
        assert!(!compare(&scratch, ".", step), "{step}");
    }
}

#[test]
fn what_a_branch_adds_is_what_git_lists() {
    let scratch = Scratch::new();
    scratch.sh("mkdir -p src/deep; echo x > src/deep/x; git add .; git commit -qm second
        git checkout -qb topic/x; rm -r a src/deep; mkdir a; echo in > a/in; echo flat > src/deep
        echo other > b; ln -s b link; git add -A; git commit -qm third
        git update-ref refs/remotes/origin/theirs HEAD; git branch one main; git tag one
        git tag -am note noted; git checkout -q main");
    let checkout = Checkout::at(&scratch.root).unwrap();
    for step in ["true", "git gc -q"] {
        scratch.sh(step);
        for (name, count) in [("topic/x", 3), ("origin/theirs", 3), ("one", 3), ("main", 0)] {
            let ours = BTreeSet::from_iter(Shortcuts::default().added_by(&checkout, name).unwrap());
            let gits = in_the_way::added_by(&Git::new(&scratch.system), &scratch.root, name, false);
            assert_eq!(ours, BTreeSet::from_iter(gits.unwrap().unwrap()), "{step}: {name}");
            assert_eq!(ours.len(), count, "{step}: {name}");
        }
        for name in ["noted", "theirs", "main~1", "HEAD"] {
            assert_eq!(Shortcuts::default().added_by(&checkout, name), None, "{step}: {name}");
        }
    }
}
