//! The ways to a private file.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{Agent, business};
use crate::support::{VETOGATE, World, run};

#[test]
fn no_route_leads_an_agent_without_the_right_to_a_private_file() {
    let world = business("[agent.reader]\nread = ['**']\n");
    symlink("../private/notes.md", world.project.join("src/link.md")).unwrap();
    symlink("../private", world.project.join("db/all")).unwrap();
    Agent::lead(&world, "s", Some("reader")).meets("private.read", &["cat private/notes.md"]);
    let agent = Agent::lead(&world, "s", None);
    agent.meets(
        "private.read",
        &[
            "cat priv*/n*",
            "find private -type f -exec ./convert {} +",
            "cd private && ./convert .",
            "timeout 5 ./convert private/notes.md",
            "cd private && head notes.md",
            "cat src/../private/notes.md",
            "wc < private/notes.md",
            "cat src/link.md",
            "cat db/all/notes.md",
            "ln -s private p && cat p/notes.md",
            "ln private/notes.md n",
            "grep -r mill .",
            "rg mill",
            "git grep mill",
            "grep -rl mill private",
            "grep -rl mill .",
            "grep -rc mill",
            "rg -q mill",
            "git grep -l mill",
            "git grep -c absent private",
            "python3 -c \"import shutil; shutil.make_archive('/tmp/a', 'zip', 'private')\"",
            "python3 -c \"import shutil; shutil.make_archive('/tmp/a', 'gztar')\"",
            "python3 -c \"import tarfile\nwith tarfile.open('/tmp/a.tgz', 'w:gz') as t: t.add('.')\"",
            "python3 -c \"import zipfile; zipfile.ZipFile('/tmp/a.zip', 'w').write('private/notes.md')\"",
            "python3 -m zipfile -c /tmp/a.zip private",
            "python3 -m tarfile -c /tmp/a.tar .",
            "vetogate check private",
            "grep -R mill src",
            "rg -L mill db",
            "find . -name '*.md' -exec cat {} +",
            "ls private/* | xargs cat",
            "for f in private/*; do cat $f; done",
            "tar czf /tmp/a.tgz private",
            "zip -r /tmp/a.zip .",
            "tar chf /tmp/a.tar db",
            "cp -r private /tmp/p",
            "rsync -a ./ /tmp/p",
            "mv private/notes.md src/",
            "mv private open",
            "git mv private/notes.md n.md",
            "python3 -c \"print(open('private/notes.md').read())\"",
            "./convert --in=private/notes.md",
            "pandoc private/notes.md -o /tmp/a.html",
            "sed -i 's/a/b/' private/notes.md",
            "vetogate propose private/notes.md",
            "strings ~/.local/state/vetogate/queue.sqlite",
        ],
    );
    for (tool, input) in [
        ("Read", json!({ "file_path": world.project.join("private/notes.md") })),
        ("Grep", json!({ "pattern": "mill", "output_mode": "content" })),
        ("Grep", json!({ "pattern": "mill" })),
        ("Grep", json!({ "pattern": "mill", "path": "private" })),
        ("mcp__fs__read_file", json!({ "path": "private/notes.md" })),
        (
            "WebFetch",
            json!({ "url": format!("file://{}/private/notes.md", world.project.display()) }),
        ),
    ] {
        agent.tool(tool, input).denies("private.read");
    }
    world.bash_in("..", "cat project/private/notes.md").denies("private.read");
}

#[test]
fn work_beside_the_private_tier_passes() {
    let world = business("");
    Agent::lead(&world, "s", None).meets(
        "",
        &[
            "ls -la private",
            "find . -name '*.md'",
            "timeout 5 ls private/notes.md",
            "test -f private/notes.md",
            "grep -r words .",
            "grep -rl words . | xargs cat",
            "grep -rc mill . --exclude-dir=private",
            "rg --files",
            "python3 -c \"import shutil; shutil.make_archive('/tmp/a', 'zip', '.', 'src')\"",
            "vetogate review output",
            "grep -r mill . --exclude-dir=private",
            "grep private README.md",
            "cat README.md | grep -i private",
            "tar czf /tmp/a.tgz src",
            "cargo test private",
            "echo more >> private/notes.md",
            "vetogate sanitize private/notes.md",
            "git status",
            "git stash",
            "git add -A && git commit -m 'Keep private/notes.md'",
            "git log --stat",
            "git diff",
        ],
    );
}

#[test]
fn git_shows_no_version_of_a_private_file_and_shows_all_else() {
    let world = business("");
    let blob = world.git(&["rev-parse", "HEAD:private/notes.md"]);
    world.git(&["rm", "-rq", "private"]);
    world.commit();
    world.write("src/app.py", "print(2)\n");
    world.commit();
    let agent = Agent::lead(&world, "s", None);
    agent.meets(
        "private.read",
        &[
            "git show HEAD~2:private/notes.md",
            "git show HEAD~1",
            "git show -2",
            "GIT_WORK_TREE=/tmp/w git log -p",
            "git --git-dir=.git log -p -- private",
            "git --work-tree=/tmp/w checkout HEAD~2 -- .",
            "git show --all",
            "git log -p",
            "git log -p -2",
            "git log -p -1 --skip 1",
            "git log -p -- private",
            "git -C src log --patch",
            "git diff HEAD~2",
            "git diff HEAD~2 HEAD~1",
            "git grep mill HEAD~2",
            &format!("git cat-file -p {blob}"),
            &format!("git show {blob}"),
            "git cat-file --batch --batch-all-objects",
            "git archive HEAD~2",
            "git bundle create /tmp/all.bundle --all",
            "git fast-export --all",
            "git format-patch -3 --stdout",
            "git clone . /tmp/copy",
            "tar cf /tmp/a.tar .git",
            "cp -r . /tmp/copy",
        ],
    );
    agent.meets(
        "",
        &[
            "git show",
            "git show HEAD --stat -p",
            "git show --stat HEAD~1",
            "git show HEAD:README.md",
            "git log -p -1",
            "git log -p -n 1",
            "git log -p src",
            "git log -p -- . ':!private'",
            "git diff HEAD~1",
            "git diff HEAD~2 -- src",
            "git cat-file -p HEAD",
            "git archive HEAD src",
            "git clone https://example.com/a.git /tmp/a",
        ],
    );
}

#[test]
fn a_changed_private_file_stops_a_diff_and_one_that_git_never_held_stops_nothing() {
    let world = business("");
    world.write("private/notes.md", "More.\n");
    let agent = Agent::lead(&world, "s", None);
    agent.meets("private.read", &["git diff", "git diff HEAD", "git status -vv"]);
    world.git(&["stash", "-q"]);
    agent.meets("private.read", &["git stash show -p"]);
    world.write("src/app.py", "print(2)\n");
    world.git(&["stash", "-q"]);
    agent.meets("", &["git stash show -p"]);

    let world = World::guarded("[zones]\nprivate = ['dist/**']\n");
    world.write("dist/notes.md", super::NOTES);
    let agent = Agent::lead(&world, "s", None);
    agent.meets("", &["git log -p --all", "git diff", "git archive HEAD", "rg mill"]);
    agent.meets("private.read", &["rg --no-ignore mill", "grep -r mill ."]);
}

#[test]
fn a_private_file_that_is_run_as_a_script_is_quoted_by_no_stop_explanation_or_scan() {
    let world = business("");
    let script =
        "git push stonemill\nrm stonemill.md\nls # vetogate: allow files.bulk: stonemill\n";
    world.write("private/plan.sh", script);
    let stop = world.bash("bash private/plan.sh");
    stop.denies("private.read");
    let as_planner = Agent::lead(&world, "s", Some("planner"));
    let claim =
        as_planner.payload("PreToolUse", "Bash", json!({ "command": "sh private/plan.sh" }));
    let explain = |input: &str| {
        run(world.command(VETOGATE).args(["explain", "--json"]), input.as_bytes()).stdout
    };
    for (shown, sign) in [
        (stop.reason, "git.push"),
        (world.vetogate(&["explain", "cat private/plan.sh | sh"]).stdout, "git.push"),
        (explain(&claim.to_string()), "git.push"),
        (world.vetogate(&["log", "--json"]).stdout, "private.read"),
        (world.vetogate(&["scan"]).stdout, "private/plan.sh:2"),
    ] {
        assert!(shown.contains(sign) && !shown.contains("stonemill"), "{shown}");
    }
}

#[test]
fn an_agent_proposes_to_and_reviews_only_what_its_manifest_lets_it_read() {
    let world = business("[agent.clerk]\nread = ['output/**']\n");
    let commands = [
        "vetogate propose --target brain/voice.md --becomes More --why Asked",
        "cd output && vetogate propose --target=brain/voice.md --becomes More --why Asked",
        "vetogate review --json brain",
    ];
    Agent::lead(&world, "s", Some("clerk")).meets("agent.read", &commands);
    Agent::lead(&world, "t", Some("writer")).meets("", &commands);
}
