//! The hook against real git: a command is stopped exactly when running it loses work.

use std::fs;

use crate::support::{World, run};

const WORK: [&str; 7] = ["unstaged", "staged", "loose", "nested", "stashed", "unmerged", "ignored"];

/// A project with each kind of work that exists nowhere else, marked `work-KIND`.
fn busy_world() -> World {
    let world = World::guarded("");
    let script = "git branch merged; git switch -qc topic; echo work-unmerged > topic.txt
        git add topic.txt; git commit -qm 'Only here'; git switch -q main
        echo work-stashed >> README.md; git stash -q
        echo work-unstaged >> src/app.py; echo work-staged >> README.md; git add README.md
        echo work-loose > src/loose.txt; mkdir notes; echo work-nested > notes/ideas.md
        echo KEY=work-ignored >> .env; mkdir dist; echo built > dist/app.js";
    run(world.command("bash").args(["-ec", script]), b"").succeeded();
    world
}

/// Runs the command, and gives the work that is then in no file, index, branch, tag or stash.
fn lost_by(world: &World, command: &str) -> Vec<&'static str> {
    let script = format!(
        "({command}) >/dev/null 2>&1; grep -rh work- . --exclude-dir=.git; git grep -h --cached work-
        git log -p -m --all $(git stash list --format=%H)"
    );
    let left = run(world.command("bash").args(["-c", &script]), b"").stdout;
    WORK.into_iter().filter(|kind| !left.contains(&format!("work-{kind}"))).collect()
}

fn assert_verdicts_match_real_git(commands: &str) {
    let mut wrong = Vec::new();
    for command in commands.lines().map(str::trim) {
        let world = busy_world();
        let answer = world.bash(command);
        let lost = lost_by(&world, command);
        if (answer.verdict == "pass") != lost.is_empty() {
            wrong.push(format!("{command}: lost {lost:?}, {} {}", answer.verdict, answer.reason));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs bash"]
fn putting_files_back_stops_exactly_when_edits_are_lost() {
    assert_verdicts_match_real_git(
        "git reset --hard
        git reset
        git checkout README.md
        git checkout HEAD README.md
        git checkout -- '*.py'
        git checkout -- '*.txt'
        git checkout -- ':(icase)SRC/APP.PY'
        git checkout -- . ':^src'
        git checkout --ours src/app.py
        git -C notes checkout :/src
        git checkout merged
        git checkout -qf merged
        git restore --staged .
        git restore -SW README.md
        git restore --staged README.md && git restore README.md
        git checkout-index -af
        git read-tree --reset -u HEAD
        git rm src/app.py
        git rm -rf src
        git diff --name-only | xargs git checkout --",
    );
}

#[test]
#[ignore = "needs bash"]
fn cleaning_stops_exactly_when_untracked_work_is_lost() {
    assert_verdicts_match_real_git(
        "git clean -f
        git clean -d
        git clean -f -e loose.txt
        git clean -fd -e loose.txt
        git clean -fd -e '*.txt' -e /notes
        git clean -f notes
        git clean -fdx dist
        git clean -fX
        git clean -fdX -e '!.env'
        cd notes && git clean -f
        cd notes && git clean -fd",
    );
}

#[test]
#[ignore = "needs bash"]
fn dropping_branches_and_stashes_stops_exactly_when_they_are_the_last_copy() {
    assert_verdicts_match_real_git(
        "git branch -D topic
        git branch -d topic
        git branch -D merged
        git branch -f topic main
        git branch -M merged topic
        git checkout -B topic
        git update-ref -d refs/heads/topic
        git branch backup topic && git branch -D topic
        git branch | grep -v main | xargs git branch -D
        git stash drop
        git stash drop 'stash@{1}'
        git stash clear",
    );
}

#[test]
#[ignore = "needs bash"]
fn what_the_call_stashes_or_commits_first_is_not_lost() {
    assert_verdicts_match_real_git(
        "git stash && git reset --hard
        git stash && git clean -fd
        git stash -u && git clean -fd
        git stash -- README.md && git reset --hard
        git stash && git stash pop && git checkout .
        git stash && rm src/app.py
        git stash && rm src/loose.txt
        git commit -qm x && git reset --hard
        git commit -qam x && git reset --hard
        git commit -qam x && git reset --hard HEAD~1
        git commit -qam x && git branch backup && git reset --hard HEAD~1
        git add -A && git commit -qm x && git clean -fd && rm -r notes
        git stash && git add -A && git reset --hard
        git stash && git switch topic && git reset --hard HEAD~1
        git clone -q . copy && cd copy && git reset --hard HEAD~1 && git clean -fdx",
    );
}

#[test]
#[ignore = "needs bash"]
fn a_stash_may_be_dropped_once_all_of_it_is_committed() {
    let commit = "git stash apply -q; git commit -qam Keep";
    for (script, verdict) in [
        (format!("git stash -q; {commit}"), "pass"),
        (format!("git add -u; git stash -q; {commit}"), "pass"),
        ("git stash -q; git stash apply -q".to_owned(), "ask"),
        ("git stash -q; git stash apply -q; git commit -qm Part README.md".to_owned(), "ask"),
        (format!("echo new > new.txt; git stash -qu; {commit}"), "ask"),
        (format!("git add -u; echo later > README.md; git stash -q; {commit}"), "ask"),
        (format!("git stash -q -- README.md; git stash -q; {commit}"), "ask"),
    ] {
        let world = World::guarded("");
        let script = format!("echo more | tee -a README.md >> src/app.py; {script}");
        run(world.command("bash").args(["-ec", &script]), b"").succeeded();
        assert_eq!(world.bash("git stash drop; git stash drop").verdict, verdict, "{script}");
    }
}

#[test]
fn a_worktree_beside_the_project_passes_if_it_is_named_after_it() {
    let world = World::guarded("");
    world.bash("git worktree add ../project-fix").passes();
    world.bash("git worktree add ../bin").asks("outside the project");
    world.bash("echo text > ../project-notes").asks("outside the project");
}

#[test]
fn a_new_worktree_passes_wherever_no_other_program_would_load_its_files() {
    let world = World::guarded("");
    world.git(&["init", "-q", "../lib"]);
    for command in [
        "git worktree add ~/worktrees/app/a -b a && cd ~/worktrees/app/a && npm install",
        "mkdir -p ~/.worktrees/app && git worktree add ~/.worktrees/app/a",
        "git -C src worktree add -b fix ../../fix main",
    ] {
        world.bash(command).passes();
    }
    for folder in ["~/.config/nvim", "~/Library/Services", "~/bin/a", "/etc/worktrees", "../lib/a"]
    {
        world.bash(&format!("git worktree add {folder}")).asks("outside the project");
    }
    world.bash("git worktree add ~/.local/state/vetogate/worktrees").denies("guard.files");
    world.bash("mkdir ~/fix").asks("outside the project");
}

#[test]
#[ignore = "needs bash"]
fn branches_that_hold_the_same_commits_cannot_all_be_deleted() {
    let world = busy_world();
    run(world.command("git").args(["branch", "twin", "topic"]), b"").succeeded();
    assert_eq!(world.bash("git branch -D twin").verdict, "pass");
    world.bash("git branch -D twin topic").asks("Only here");
}

#[test]
#[ignore = "needs bash"]
fn a_forced_move_stops_when_it_overwrites_an_untracked_file() {
    let world = busy_world();
    run(world.command("bash").args(["-ec", "git stash -q; echo mine > topic.txt"]), b"")
        .succeeded();
    assert_eq!(world.bash("git reset --hard merged").verdict, "pass");
    world.bash("git reset --hard topic").asks("topic.txt");
    world.bash("git checkout -f topic").asks("topic.txt");
}

#[test]
#[ignore = "needs bash"]
fn a_stop_names_what_would_be_lost() {
    let world = busy_world();
    world.bash("git reset --hard").asks("src/app.py");
    world.bash("git branch -D topic").asks("Only here");
    world.bash("git stash drop").asks("WIP on main");
}

#[test]
#[ignore = "needs bash"]
fn an_alias_from_the_settings_is_judged_by_what_it_runs() {
    let world = busy_world();
    world.git(&["config", "--global", "alias.wipe", "!git clean -fd"]);
    world.git(&["config", "alias.co", "checkout"]);
    world.bash("git wipe").asks("ideas.md");
    world.bash("git co .").asks("src/app.py");
    world.bash("git co merged").passes();
}

#[test]
fn a_forced_worktree_removal_stops_only_when_the_worktree_holds_work() {
    let world = World::guarded("");
    world.git(&["worktree", "add", "-q", "trees/one"]);
    world.bash("git worktree remove --force trees/one").passes();
    world.write("trees/one/draft.md", "a draft\n");
    world.bash("git worktree remove --force trees/one").asks("draft.md");
    world.bash("git worktree remove --force one").asks("draft.md");
}

#[test]
fn a_folder_from_another_revision_stops_only_when_a_protected_file_differs() {
    let world = World::guarded("");
    world.write("README.md", "# Changed\n");
    world.commit();
    world.bash("git checkout HEAD~1 -- .").passes();
    world.write("db/migrations/0001_init.sql", "CREATE TABLE people (id int);\n");
    world.commit();
    world.bash("git checkout HEAD~1 -- .").asks("0001_init.sql");
}

#[test]
fn a_commit_stops_once_it_would_take_in_a_secret() {
    let world = World::guarded("");
    world.bash("git add -A && git commit -m x").passes();
    fs::remove_file(world.project.join(".gitignore")).unwrap();
    world.bash("git add -A").asks(".env");
    world.bash("git commit -am x").passes();
    world.git(&["add", ".env"]);
    world.bash("git add README.md && git commit -m x").asks(".env");
    world.bash("git reset .env && git commit -m x").passes();
}

#[test]
fn an_exception_for_feature_branches_covers_only_pushes_that_surely_go_there() {
    let policy = "[[exception]]\nrule = 'git.push'\nbranch = 'feat/*'\nwhy = 'Reviewed later.'\n";
    let world = World::guarded(policy);
    world.bash("git switch -c feat/y && git push -u origin HEAD").passes();
    world.git(&["switch", "-qc", "feat/x"]);
    for command in
        ["git push", "git push origin feat/x", "git push origin $(git branch --show-current)"]
    {
        world.bash(command).passes();
    }
    for rest in ["HEAD:main", "feat/x main", "--all", "--tags", "+feat/x", ":feat/x", "$branch"] {
        world.bash(&format!("git push origin {rest}")).asks("origin");
    }
    world.bash("git switch main; git push").asks("origin");
    world.git(&["config", "push.default", "upstream"]);
    world.git(&["config", "branch.feat/x.merge", "refs/heads/main"]);
    world.bash("git push origin feat/x").asks("origin");
}

#[test]
#[ignore = "needs bash"]
fn removing_a_submodule_names_its_uncommitted_work() {
    let world = World::guarded("");
    let add =
        "git init -q ../lib; echo a > ../lib/a; git -C ../lib add a; git -C ../lib commit -qm a
        git -c protocol.file.allow=always submodule -q add ~/lib libs/lib; git commit -qm lib";
    run(world.command("bash").args(["-ec", add]), b"").succeeded();
    assert!(!world.bash("rm -rf libs").reason.contains("work.delete"));
    world.write("libs/lib/a", "edited\n");
    world.write("libs/lib/new", "new\n");
    for command in ["rm -rf libs", "rm -rf libs/lib", "find libs -delete"] {
        world.bash(command).asks("libs/lib/a, libs/lib/new");
    }
    world.bash("git reset --hard").passes();
}

#[test]
fn a_staged_secret_stops_the_commit_in_every_form_of_index() {
    for form in [&["--index-version", "2"][..], &["--index-version", "4"], &["--split-index"]] {
        let world = World::guarded("");
        world.write("new.txt", "");
        world.git(&["add", "--intent-to-add", "new.txt"]);
        world.bash("git commit -m x").passes();
        world.git(&["add", "--force", ".env"]);
        world.git(&[&["update-index"], form].concat());
        world.bash("git commit -m x").asks(".env");
        world.bash("git rm --cached .env; git status").passes();
    }
}

#[test]
fn a_clean_file_is_rewritten_without_a_run_of_git_and_an_edited_one_asks() {
    let world = World::guarded("");
    let input = serde_json::json!({"file_path": world.project.join("README.md"), "content": "x"});
    let payload = world.payload("Write", input).to_string();
    let without_git = || {
        let mut hook = world.hook_command("claude");
        crate::support::run(hook.env("PATH", ""), payload.as_bytes()).answer()
    };
    without_git().passes();
    // The person refuses that call at the client's own prompt, and edits the file by hand.
    world.write("README.md", "An idea of the user's\n");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    std::fs::File::open(world.project.join("README.md")).unwrap().set_modified(later).unwrap();
    without_git().asks("uncommitted work in README.md");
}

#[test]
fn committing_the_removal_of_a_zones_last_file_asks() {
    let world = World::guarded("[zones]\nred = ['ledger/**']");
    world.write("ledger/1.sql", "create table a (id int);\n");
    world.commit();
    world.bash("git commit -m a").passes();
    world.git(&["rm", "-q", "ledger/1.sql"]);
    world.bash("git commit -m a").asks("zone.red");
}
