//! The ways to a private file.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{Agent, business};
use crate::support::World;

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
            "git bundle create /tmp/b --all",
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
