//! The hook refuses blocked text in a public zone.

use serde_json::json;

use super::{LEDGER, POST, bakery, writes};
use crate::support::files::files_holding;

const REFUSAL: &str = "Ledger entry \"awards\": We have not won an award.";

#[test]
fn a_file_tool_is_refused_blocked_text_only_in_a_public_zone() {
    let world = bakery("");
    writes(&world, POST, "Our **Award**\nwinning rye").denies(REFUSAL);
    writes(&world, POST, "Our rye").passes();
    writes(&world, "proposals/claim.md", "May we say award-winning?").passes();
    let input = json!({"path": world.project.join(POST), "content": "prize&#8209;winning"});
    world.tool("mcp__filesystem__write_file", input).denies(REFUSAL);
}

#[test]
fn an_edit_that_completes_a_phrase_is_refused_and_one_that_removes_one_passes() {
    let world = bakery("");
    world.write(POST, "An award-worthy rye.\r\nIt is gluten-free, truly gluten-free.\r\n");
    let edit = |old: &str, new: &str| {
        let file = world.project.join(POST);
        world.tool("Edit", json!({"file_path": file, "old_string": old, "new_string": new}))
    };
    edit("worthy", "winning").denies(REFUSAL);
    edit("worthy rye.\nIt", "winning rye.\nIt").denies(REFUSAL);
    edit("text that the host matches loosely", "award-winning").denies(REFUSAL);
    edit(", truly gluten-free", "").passes();
    edit("rye", "loaf").passes();
}

#[test]
fn the_shell_is_refused_blocked_text_by_each_route() {
    let world = bakery("");
    world.write("proposals/a/idea.md", "An award-winning rye\n");
    world.write("output/start.md", "An award");
    for command in [
        "echo 'award-winning' > output/a.md",
        "printf '%s-%s' award winning | tee output/a.md",
        "cat > output/a.md <<EOF\n$(date): an award-winning rye\nEOF",
        "echo -n ' winning rye' >> output/start.md",
        "echo award >> output/a.md; echo winning >> output/a.md",
        "cp proposals/a/idea.md output/",
        "mv proposals/a/idea.md output/a.md",
        "cp -r proposals/a output/",
        "rsync -a proposals/a/ output/a/",
        "install proposals/a/idea.md output/a.md",
        "ln -s ../proposals/a/idea.md output/a.md",
        "cat proposals/a/idea.md > output/a.md",
        "cat brain/voice.md proposals/a/idea.md > output/a.md",
        "echo award-winning > /tmp/vetogate-draft && cp /tmp/vetogate-draft output/a.md",
        "cat brain/voice.md proposals/a/idea.md | fold -w 72 | tee output/a.md",
        "echo \"Today: $(cat proposals/a/idea.md)\" > output/a.md",
        "echo award-winning | tr a-z A-Z > output/a.md",
        "head -n 3 proposals/a/idea.md > output/a.md",
        "tail -1 proposals/a/idea.md | tee output/a.md",
        "grep -i RYE proposals/a/idea.md > output/a.md",
        "cat proposals/a/idea.md | grep -v wheat | head > output/a.md",
        "sed -n '1,$p' proposals/a/idea.md > output/a.md",
        "sed 's/rye/loaf/g' proposals/a/idea.md > output/a.md",
        "sed /wheat/d proposals/a/idea.md > output/a.md",
        "dd if=proposals/a/idea.md of=output/a.md",
        "python3 - <<EOF\nwith open('output/a.md', 'w') as f:\n  f.write('award-winning')\nEOF",
        "sed -i 's/An/Award-winning/' output/start.md",
        "sed 's|Voice|award-winning|g' brain/voice.md > output/a.md",
        "python3 -c \"open('output/a.md', 'w').write('award-winning')\"",
        "python3 -c \"import shutil; shutil.copy('proposals/a/idea.md', 'output/a.md')\"",
        "node -e \"require('fs').writeFileSync('output/a.md', 'award-winning')\"",
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: output/start.md\n@@ An\n+award\n+winning\n*** End Patch\nEOF",
    ] {
        let answer = world.bash(command);
        assert!(answer.reason.contains(REFUSAL), "{command}: {answer:?}");
    }
}

#[test]
fn looking_for_blocked_text_or_taking_it_out_passes() {
    let world = bakery("");
    world.write(POST, "An award-winning rye\n");
    for command in [
        "grep -r award-winning output",
        "sed -i 's/award-winning //' output/posts/*.md",
        "grep -v award-winning output/posts/new.md > output/clean.md",
        "cat output/posts/new.md | grep -v award > output/clean.md",
        "sed 's/award-winning //' output/posts/new.md > output/clean.md",
        "sed 's/award.*g //' output/posts/new.md | head > output/clean.md",
        "sed 1d output/posts/new.md > output/clean.md",
        "tail -n +2 output/posts/new.md > output/clean.md",
        "head -c 5 output/posts/new.md > output/clean.md",
        "head -n 2 brain/ledger.md > output/clean.md",
        "grep -c award output/posts/new.md > output/count.txt",
        "grep award output/posts/new.md -l > output/names.txt",
        "cat output/posts/new.md; date > output/date.txt",
        "python3 -c \"f = 'output/posts/new.md'; t = open(f).read(); open(f, 'w').write(t.replace('award-winning', ''))\"",
        "python3 -c \"open('output/a.md', 'w').write('rye')\" && grep -r award-winning output",
        "wc -w output/posts/new.md > output/count.txt",
        "echo 'More rye.' >> output/posts/new.md",
        "cp output/posts/new.md proposals/",
    ] {
        let answer = world.bash(command);
        assert_eq!(answer.verdict, "pass", "{command}: {answer:?}");
    }
}

#[test]
fn the_log_has_the_refusal_and_not_the_text() {
    let world = bakery("");
    world.bash("bash -c 'echo We took £184,000 | tee output/a.md notes.md'").denies("takings");
    let entry = world.log().pop().unwrap();
    assert_eq!((&entry["rule"], &entry["to"]), (&json!("ledger.blocked"), &json!("denied")));
    assert!(entry["reason"].as_str().unwrap().contains("output/a.md"), "{entry}");
    let state = world.system().state;
    assert!(files_holding(state.path(), "ledger.blocked").contains(&state.log()));
    assert_eq!(files_holding(state.path(), "184,000").first(), None);
}

#[test]
fn a_ledger_that_is_broken_or_gone_closes_the_public_zone() {
    let world = bakery("");
    world.write(LEDGER, "## Blocked\n\n### awards\n- award-winning\n");
    writes(&world, POST, "Rye").denies("brain/ledger.md, line 3: this entry needs a line");
    writes(&world, "proposals/idea.md", "Rye").passes();
    std::fs::remove_file(world.project.join(LEDGER)).unwrap();
    writes(&world, POST, "Rye").denies("missing");
}
