//! What a yes to a change on this machine, or from another repository on it, covers.

use serde_json::json;

use super::{LOOK, OFFER};
use crate::support::World;

#[test]
fn a_projects_environment_file_covers_edits_that_lose_nothing() {
    let world = World::guarded("");
    world.extends(
        "echo PORT=1 >> .env",
        "changing .env",
        "echo DEBUG=1 >> .env",
        "echo PORT=1 > .env\nrm .env\necho PORT=1 >> .env.production\ncat .env",
    );
    world.asks_each_time(&world.shell("echo a >> secrets.json"));
}

#[test]
fn a_yes_to_an_environment_file_covers_no_change_to_a_secret_in_it() {
    let world = World::guarded("");
    world.write(".env", "PORT=1\nMODE=a\nAPI_KEY=only-here\n");
    let edit = |old: &str| {
        world.fresh("Edit", json!({ "file_path": ".env", "old_string": old, "new_string": "2" }))
    };
    world.say_yes(&edit("1")).asks(OFFER);
    world.before(&edit("1")).passes();
    world.would_ask(&edit("only-here"));
    world.would_ask(&world.shell(r"printf 'PORT=1\nMODE=a\nAPI_KEY=\n' > .env"));
}

#[test]
fn an_installation_covers_the_same_packages_from_the_same_place() {
    let world = World::guarded("");
    world.extends(
        "uv tool install --upgrade acme",
        "`uv tool install acme`",
        "uv tool install --force --reinstall-package lib acme && acme doctor",
        "uv tool install other
        uv tool install acme --with other
        uv tool install acme --upgrade-package 'lib @ https://example.net/lib.whl'
        uv tool install acme --index-url https://example.net
        uv tool install acme -f https://example.net
        UV_INDEX=https://example.net uv tool install acme
        cd src && uv tool install acme",
    );
    world.asks_each_time(&world.shell("uv tool uninstall acme"));
}

#[test]
fn ending_processes_covers_the_same_search() {
    let world = World::guarded("");
    world.extends(
        "pkill -f 'acme serve'",
        "`pkill -f acme serve`",
        "pkill -9 -f 'acme serve'; sleep 1\nkill -9 $(pgrep -f 'acme serve') 2>/dev/null",
        "pkill -f acme
        pkill -v -f 'acme serve'
        kill $(pgrep -f 'acme serve') $(pgrep node)
        kill $(pgrep -f 'acme serve') $OTHERS
        kill $(pgrep -f 'acme serve') -1
        pkill -f \"$NAME\"",
    );
    for command in ["pkill -nf node", "pkill --oldest node"] {
        world.asks_each_time(&world.shell(command));
    }
}

#[test]
fn a_batch_of_drawing_steps_covers_further_steps_in_that_file() {
    let world = World::guarded("");
    let batch = |file: &str, steps: &str| {
        world.fresh("mcp__pencil__batch_design", json!({ "filePath": file, "operations": steps }))
    };
    world.say_yes(&batch("a.pen", "a=I(page, {})")).asks(&format!("{OFFER}: batch_design"));
    world.before(&batch("a.pen", "U(a, {content: \"Send\"})\nM(a, b)")).passes();
    for (file, steps) in [("b.pen", "M(a, b)"), ("a.pen", "publish(a)"), ("a.pen", "up")] {
        world.would_ask(&batch(file, steps));
    }
}

#[test]
fn an_instruction_file_is_covered_until_more_outside_text_is_read() {
    let world = World::guarded("");
    world.bash("gh issue view 3").passes();
    world.bash("mkdir -p .agents/skills/new").passes();
    world.say_yes(&world.shell(LOOK));
    world.extends(
        "echo a >> CLAUDE.md",
        "changing CLAUDE.md, until more outside text is read",
        "echo b >> CLAUDE.md",
        "echo a >> AGENTS.md\ncurl -s https://example.com >> CLAUDE.md",
    );
    world.bash("gh issue view 4").passes();
    world.would_ask(&world.shell("echo c >> CLAUDE.md"));
    world.bash(LOOK).passes();
}

#[test]
fn a_topic_branch_of_another_repository_covers_further_plain_pushes() {
    let clone = |policy| {
        let world = World::guarded(policy);
        world.git(&["clone", "-q", ".", "../lib"]);
        let git = |words: &[&str]| world.git(&[&["-C", "../lib"], words].concat());
        git(&["rm", "-q", "vetogate.toml"]);
        git(&["remote", "set-url", "origin", "https://example.com/lib.git"]);
        git(&["remote", "add", "other", "https://example.com/other.git"]);
        git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/v2"]);
        world
    };
    let push = |rest: &str| format!("git -C ../lib push {rest}");
    let world =
        clone("[[exception]]\nrule = 'git.push'\nbranch = ['*', '!live']\nwhy = 'Topics.'\n");
    let others = ["origin HEAD:fix/b", "-f origin HEAD:fix/a", "other HEAD:fix/a", "origin :fix/a"];
    let moved = "git -C ../lib remote set-url origin https://example.net/a.git && ".to_owned();
    world.extends(
        &push("origin HEAD:fix/a"),
        "further pushes of fix/a to https://example.com/lib.git",
        "cd ../lib && git push -u origin HEAD:fix/a",
        &[others.map(push).join("\n"), moved + &push("origin HEAD:fix/a")].join("\n"),
    );
    for shared in ["main", "v2", "live"] {
        world.asks_each_time(&world.shell(&push(&format!("origin HEAD:{shared}"))));
    }
    let strict = clone("");
    strict.asks_each_time(&strict.shell(&push("origin HEAD:fix/a")));
}

#[test]
fn unmounting_covers_that_folder() {
    let world = World::guarded("");
    world.extends(
        "diskutil unmount force /mnt/test",
        "unmounting /mnt/test",
        "umount -f /mnt/test",
        "umount /mnt\numount -a\numount /mnt/test /srv\nmount /mnt/test",
    );
    world.asks_each_time(&world.shell("umount /dev/sdb1"));
}
