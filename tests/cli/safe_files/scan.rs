use crate::support::World;

/// `LINE RULE` for each finding in one script.
fn findings(name: &str, text: &str) -> Vec<String> {
    let world = World::new();
    world.write("vetogate.toml", "[zones]\nauthority = [\"brain/**\"]\n");
    world.write(name, text);
    let ran = world.vetogate(&["scan", "--json"]);
    let report = ran.json();
    let found = report["findings"].as_array().unwrap().iter();
    let found: Vec<_> =
        found.map(|it| format!("{} {}", it["line"], it["rule"].as_str().unwrap())).collect();
    assert_eq!(ran.code, i32::from(!found.is_empty()));
    found
}

const SHELL: &str = r#"#!/bin/bash
cd "$(dirname "$0")/.."
[ $# -eq 7 ] || exit 2
case $1 in clean) rm "$2" ;; esac
mv draft.md final.md
for post in posts/*.md; do mv -n "$post" archive/; done
unused() { echo fact >> brain/facts.md; }
scratch=$(mktemp); echo x > "$scratch"; rm "$scratch"
sed s/a/b/ in.md > out.part; rm -rf out.part dist
[ -e free.md ] || cp in.md free.md
"#;

#[test]
fn a_shell_script_is_read_on_every_path_however_it_is_saved() {
    let expected = ["4 files.delete", "5 files.overwrite", "6 files.bulk", "7 zone.authority"];
    assert_eq!(findings("scripts/tidy", SHELL), expected);
    assert_eq!(
        findings("scripts/tidy", &format!("\u{feff}{}", SHELL.replace('\n', "\r\n"))),
        expected
    );
}

#[test]
fn python_and_javascript_meet_the_same_rules() {
    let python = r#"import os, shutil, subprocess, sys, tempfile
from pathlib import Path
def purge(path):
    os.remove(path)
if len(sys.argv) > 9:
    shutil.move("a.md", "b.md")
Path("brain/voice.md").write_text("loud")
subprocess.run("rm notes.md", shell=True)
if not Path("c.md").exists():
    shutil.copy("a.md", "c.md")
shutil.rmtree(tempfile.mkdtemp())
"#;
    let expected = ["4 files.delete", "6 files.overwrite", "7 zone.authority", "8 files.delete"];
    assert_eq!(findings("tidy.py", python), expected);
    let javascript = r#"const fs = require("fs");
export function purge(path) { fs.unlinkSync(path); }
fs.renameSync("a.md", "b.md");
if (!fs.existsSync("c.md")) fs.copyFileSync("a.md", "c.md");
"#;
    assert_eq!(findings("tidy.js", javascript), ["2 files.delete", "3 files.overwrite"]);
}

#[test]
fn an_exception_counts_only_with_a_reason_and_for_its_own_rule_and_line() {
    let script = "rm a.md # vetogate: allow files.delete: the feed is rebuilt nightly
rm b.md # vetogate: allow files.delete
rm c.md # vetogate: allow files.bulk: another rule
rm d.md
";
    let expected = ["2 scan.exception", "2 files.delete", "3 files.delete", "4 files.delete"];
    assert_eq!(findings("tidy.sh", script), expected);

    let world = World::new();
    world.write("tidy.sh", script);
    let shown = world.vetogate(&["scan"]).stdout;
    assert!(shown.contains("tidy.sh:1 [files.delete] the feed is rebuilt nightly\n"), "{shown}");
    assert!(shown.contains("another rule (no longer needed)"), "{shown}");
}

#[test]
fn a_script_that_cannot_be_read_is_a_finding_and_a_dependency_is_not_scanned() {
    assert_eq!(findings("broken.sh", "rm 'a.md\n"), ["1 code.unreadable"]);
    assert_eq!(findings("node_modules/x/tidy.sh", "rm a.md\n"), [""; 0]);
}
