#![allow(clippy::disallowed_methods, reason = "this is not shipped")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use vetogate_effects::{Change, FileState, GitQuestion, MachineFacts, WorkTree};
use vetogate_sys::System;

use super::DiskFacts;

pub(super) struct Scratch {
    pub system: System,
    pub root: PathBuf,
    _home: TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let root = home.join("repo");
        fs::create_dir(&root).unwrap();
        fs::write(home.join(".gitconfig"), "[user]\nname = T\nemail = t@example.com\n").unwrap();
        let scratch = Self { system: System::in_home(&home).unwrap(), root, _home: folder };
        scratch.sh("git init -qb main; echo a > a; echo b > b; git add .; git commit -qm first");
        scratch
    }

    pub fn sh(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        shell.env("HOME", &self.system.home).current_dir(&self.root);
        let output = shell.args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn facts(&self) -> DiskFacts<'_> {
        DiskFacts::new(&self.system)
    }

    fn ask(&self, question: GitQuestion<'_>) -> Vec<String> {
        self.facts().git(&self.root, question).unwrap().unwrap()
    }

    /// Writes a program into the home that counts its runs in `~/NAME.ran`, then goes on as `then`.
    fn program(&self, name: &str, then: &str) -> PathBuf {
        let path = self.system.home.join(name);
        fs::write(&path, format!("#!/bin/sh\necho >> '{}.ran'\n{then}\n", path.display())).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    fn runs(&self, name: &str) -> usize {
        fs::read(self.system.home.join(format!("{name}.ran"))).map_or(0, |taint| taint.len())
    }
}

#[test]
fn changes_name_every_state() {
    let scratch = Scratch::new();
    scratch.sh("echo x >> a; rm b; echo c > 'c d'; git add 'c d'; mkdir -p new out/deep
        touch new/é out/deep/x; echo out/ > .git/info/exclude");
    let expected = [
        ("a", FileState::Tracked { staged: false, unstaged: true }),
        ("b", FileState::Deleted),
        ("c d", FileState::Tracked { staged: true, unstaged: false }),
        ("new/é", FileState::Untracked),
        ("out", FileState::Ignored),
    ];
    let expected = expected.map(|(name, state)| Change { path: scratch.root.join(name), state });
    assert_eq!(*scratch.facts().changes(&scratch.root).unwrap(), expected);
}

#[test]
fn each_question_gets_gits_answer() {
    let scratch = Scratch::new();
    assert!(scratch.ask(GitQuestion::Stashes).is_empty());
    scratch.sh("git config alias.co checkout; git config remote.Up.pushUrl there
        git switch -qc topic; git commit -q --allow-empty -m only; echo x >> a; git stash -qm wip");
    assert_eq!(scratch.ask(GitQuestion::Setting("Alias.CO")), ["checkout"]);
    assert_eq!(scratch.ask(GitQuestion::Setting("remote.Up.pushUrl")), ["there"]);
    assert_eq!(scratch.ask(GitQuestion::Stashes), ["On topic: wip"]);
    assert_eq!(scratch.ask(GitQuestion::Branches), ["main", "topic"]);
    assert_eq!(scratch.ask(GitQuestion::Commit("topic")).len(), 1);
    for name in ["a", "missing", "src/a.py", ".", "..", "*.py", "main..topic"] {
        assert!(scratch.ask(GitQuestion::Commit(name)).is_empty(), "{name}");
    }
    let only_on = |branch, kept| {
        let reference = &format!("refs/heads/{branch}");
        scratch.ask(GitQuestion::CommitsOnlyOn { reference, kept, gone: &[] })
    };
    assert_eq!(only_on("topic", None), ["only"]);
    assert!(only_on("topic", Some("HEAD")).is_empty());
    assert!(only_on("main", None).is_empty() && only_on("missing", None).is_empty());
}

#[test]
#[ignore = "needs sed and xargs"]
fn no_program_that_the_repository_names_is_run() {
    let signed = r#"git cat-file commit HEAD | sed 's/^committer.*/&\ngpgsig -----BEGIN PGP SIGNATURE-----\n x/' |
        git hash-object -wt commit --stdin | xargs git branch topic
        git config log.showSignature true; git config gpg.program ~/named"#;
    let partial = "git config extensions.partialClone o; git config remote.o.url ~/repo
        git config remote.o.uploadpack ~/named
        rm -f .git/objects/$(git rev-parse HEAD: | sed 's|..|&/|')";
    let submodule = "git clone -q . sub; git add sub; git commit -qm sub; cd sub
        git config filter.f.clean ~/named; echo '* filter=f' > .git/info/attributes; echo x > a";
    let hashed = "git switch -qc topic; echo c > c; git add c; git commit -qm c; git switch -q main
        git update-index --assume-unchanged b; echo x | tee a b > c";
    let filter = |key| {
        format!(
            "git config '{key}' ~/named; git config filter.F.required true; echo '* filter=F' > .git/info/attributes"
        )
    };
    for (setup, trigger) in [
        ("git config core.fsmonitor ~/named", "git status"),
        (&filter("filter.F.clean"), "git status"),
        (&filter("filter.F.process"), "git status"),
        (&format!("{hashed}; {}", filter("filter.F.clean")), "git hash-object a"),
        ("cp ~/named .git/hooks/post-index-change", "git status"),
        ("git config core.pager ~/named; git config pager.status true", "$(git var GIT_PAGER)"),
        (signed, "git log topic"),
        (partial, "git status"),
        (submodule, "git status"),
    ] {
        let scratch = Scratch::new();
        scratch.program("named", "");
        scratch.sh(&format!("touch -t 200101010000 a b; {setup}"));
        let changes = scratch.facts().changes(&scratch.root);
        assert!(changes.is_ok() || setup == partial, "{setup}");
        scratch.ask(GitQuestion::Stashes);
        let reference = "refs/heads/topic";
        scratch.ask(GitQuestion::CommitsOnlyOn { reference, kept: None, gone: &[] });
        for question in [
            GitQuestion::InTheWay { revision: "topic", is_forced: false },
            GitQuestion::InTheWay { revision: "topic", is_forced: true },
            GitQuestion::EditedByHand,
            GitQuestion::LeftBehind { kept: &[] },
            GitQuestion::Lines(":0:a"),
        ] {
            assert!(scratch.facts().git(&scratch.root, question).is_ok() || setup == partial);
        }
        assert_eq!(scratch.runs("named"), 0, "{setup}");
        scratch.sh(&format!("{trigger} || true"));
        assert!(scratch.runs("named") > 0, "plain git would not have run it either: {setup}");
    }
}

#[test]
fn git_is_run_once_a_question_and_never_without_a_repository() {
    let scratch = Scratch::new();
    let real = scratch.system.git().unwrap();
    let git = scratch.program("git", &format!("exec '{}' \"$@\"", real.display()));
    let home = &scratch.system.home;
    let system = System::from_pins(["--home".into(), home.into(), "--git".into(), git.into()]);
    let system = system.unwrap();
    let facts = DiskFacts::new(&system);
    assert!(facts.repository(&scratch.root.join("a")).unwrap().is_some());
    assert!(facts.changes(home).is_err() && facts.git(home, GitQuestion::Stashes) == Ok(None));
    assert_eq!(scratch.runs("git"), 0);
    for _ in 0..2 {
        facts.git(&scratch.root, GitQuestion::Setting("alias.co")).unwrap();
        facts.git(&scratch.root, GitQuestion::Stashes).unwrap();
        facts.changes(&scratch.root).unwrap();
    }
    assert_eq!(scratch.runs("git"), 2);
}

#[test]
fn a_worktree_has_its_own_root_and_branch() {
    let scratch = Scratch::new();
    scratch.sh("git worktree add -qb side ../side; git switch -q --detach");
    let side = scratch.system.home.join("side");
    let expected = WorkTree { root: side.clone(), branch: Some("side".to_owned()) };
    assert_eq!(scratch.facts().repository(&side.join("new/file")), Ok(Some(expected)));
    assert_eq!(scratch.facts().repository(&scratch.root).unwrap().unwrap().branch, None);
    assert!(scratch.facts().changes(&side).unwrap().is_empty());
}

#[test]
fn a_pipe_has_no_bytes_and_does_not_block() {
    let scratch = Scratch::new();
    scratch.sh("mkfifo pipe; ln -s pipe to-pipe; ln -s a to-file");
    let bytes = |name| scratch.facts().bytes(&scratch.root.join(name), 1).unwrap();
    assert_eq!([bytes("pipe"), bytes("to-pipe"), bytes("to-file")], [None, None, Some(vec![b'a'])]);
}

#[test]
fn a_look_at_one_part_of_a_large_work_tree_finds_what_a_look_at_the_whole_does() {
    let scratch = Scratch::new();
    scratch.sh(
        "mkdir -p src/new out/deep 'a*'; for f in clean edited staged hidden gone mode; do echo $f > src/$f; done
        echo out/ > .gitignore; echo x > 'a*/x'; git add .
        blob=$(git hash-object a); long=$(printf %0200d 0)
        seq 5000 | sed \"s|.*|100644 $blob\tbulk/$long&|\" | git update-index --index-info
        git commit -qm large; git update-index --assume-unchanged src/hidden
        for f in a src/edited src/staged src/hidden src/new/file out/deep/file; do echo more >> $f; done
        git add src/staged; echo staged > src/staged; rm src/gone; chmod +x src/mode",
    );
    let (root, whole) = (&scratch.root, scratch.facts().changes(&scratch.root).unwrap());
    let names = "src/clean src/edited src/staged src/hidden src/gone src/mode src/new src/new/file \
        src out out/deep/file a* none";
    for path in names.split_whitespace().map(|name| root.join(name)) {
        let states = |changes: &[Change]| {
            let near = changes
                .iter()
                .filter(|it| it.path.starts_with(&path) || path.starts_with(&it.path));
            Vec::from_iter(near.map(|it| it.state))
        };
        let (part, covered) = scratch.facts().changes_near(root, &path).unwrap();
        assert_eq!((states(&part), &covered), (states(&whole), &path));
    }
}
