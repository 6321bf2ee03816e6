use serde_json::json;
use vetogate_hosts::Host;

use super::SETTINGS;
use crate::support::World;

#[test]
fn what_init_and_export_write_is_clean_under_each_preset() {
    for preset in ["code", "content", "strict"] {
        let flags = ["--host", "codex,gemini", "--preset", preset, "--script", "deploy.sh"];
        let world = World::initialised(Host::Claude, &flags);
        world.lints(&[]);
        world.export(&["--standalone"]);
        world.lints(&[]);
    }
}

#[test]
fn claude_code_rules_that_mislead_are_named_and_sound_ones_are_not() {
    let world = World::guarded("");
    world.permit(json!({
        "allow": [
            "Bash(*)", "Bash(python3:*)", "Bash(npm run *)", "Bash(npm run test *)", "Bash(python x.py)",
            "Bash(aws s3 ls)", "Bash(awsume *)", "Read(./keys/readme)", "Bash(git push origin main)",
            "Bash(cargo *)", "Bash(cargo test *)", "Bash(cargo publish --dry-run)", "Edit(src/**)",
        ],
        "ask": ["Bash(aws s3 rm *)"],
        "deny": [
            "Bash(aws *)", "Bash(rm -rf *)", "Read(./keys/**)", "Write(.env)", "Bash(unclosed",
            "WebFetch(example.com)", format!("Edit({}/notes)", world.home.display()),
        ],
    }));
    let findings = world.lints(&[
        ("blanket-allow", "Bash(*)"),
        ("blanket-allow", "python3"),
        ("blanket-allow", "npm run *"),
        ("beaten-allow", "aws s3 ls"),
        ("beaten-allow", "keys/readme"),
        ("beaten-allow", "git push"),
        ("shadowed", "cargo test"),
        ("shadowed", "cargo publish"),
        ("shadowed", "aws s3 rm"),
        ("escapable", "aws *"),
        ("escapable", "rm -rf"),
        ("no-effect", "Write"),
        ("matches-nothing", "unclosed"),
        ("matches-nothing", "WebFetch"),
        ("matches-nothing", "notes"),
    ]);
    assert!(findings[10]["problem"].as_str().unwrap().contains("`rm -fr`"));
    let shown = world.vetogate(&["policy", "lint"]).stdout;
    assert!(
        shown.contains(".claude/settings.json:4 blanket-allow")
            && shown.contains("Write `Edit(.env)`"),
        "{shown}"
    );
}

#[test]
fn a_users_allow_that_one_project_denies_still_serves_the_others() {
    let world = World::new();
    world.write("../.claude/settings.json", r#"{"permissions": {"allow": ["WebSearch"]}}"#);
    world.permit(json!({ "deny": ["WebSearch"] }));
    world.lints(&[]);
}

#[test]
fn a_file_that_its_host_drops_is_named_with_the_line() {
    let world = World::new();
    world.permit(json!({ "allow": "Bash(ls)" }));
    world.write(".claude/settings.local.json", "{\n\"model\": \"a\",\n}\n");
    world.write(".codex/config.toml", "model = \"a\"\nmodel = \"b\"\n");
    world.write(
        "../.gemini/policies/own.toml",
        "# Mine\n[[rule]]\ntoolName = \"glob\"\ndecision = \"deny\"\npriority = \"9\"\n",
    );
    world.lints(&["[[rule]]", "allow", "}", "\"b\""].map(|text| ("dropped-file", text)));
}

#[test]
fn codex_and_gemini_rules_are_checked_too() {
    let world = World::new();
    let codex = "# prefix_rule(pattern=[\"old\"], decision=\"prompt\")\n\
        prefix_rule(\n    pattern = ['helm', ['install', 'upgrade']],\n    decision = \"forbidden\",\n)\n\
        prefix_rule(pattern=[\"helm\", \"upgrade\", \"dev\"])\nprefix_rule(pattern=[\"helm\", \"list\"])\n";
    world.write(".codex/rules/own.rules", codex);
    let rule = |condition, decision, priority| {
        format!(
            "[[rule]] # {decision}\ntoolName = \"run_shell_command\"\n{condition}\ndecision = \"{decision}\"\npriority = {priority}\n"
        )
    };
    let gemini = [
        rule("commandPrefix = \"rm\"", "allow", 9),
        rule("commandPrefix = \"rm -rf /\"", "allow", 1),
        rule("commandRegex = \"^git\"", "deny", 9),
    ];
    world.write("../.gemini/policies/own.toml", &gemini.concat());
    world.write(".gemini/policies/own.toml", &gemini[0]);
    world.lints(&[
        ("shadowed", "allow"),
        ("matches-nothing", "^git"),
        ("escapable", "prefix_rule("),
        ("escapable", "prefix_rule("),
        ("beaten-allow", "dev"),
        ("no-effect", "[[rule]]"),
    ]);
}

#[test]
fn a_hook_that_exits_1_to_block_is_found_and_one_that_fails_with_1_is_not() {
    let world = World::new();
    world.write("hooks/wrong.sh", "if grep -q rm; then\n  echo 'Blocked' >&2\n  exit 1\nfi\n");
    world.write("hooks/wrong.py", "import sys\nif 'rm' in input():\n    sys.exit(1)\n");
    world.write(
        "hooks/right.sh",
        "jq . || exit 1\n\n\nif grep -q rm; then exit 2; fi\n# Blocked: not exit 1\n",
    );
    world.write("hooks/log.sh", "command -v jq || exit 1\njq . >> log\n");
    world.write("hooks/closed.sh", "echo Blocked; exit 1\n");
    let hook = |command| json!({ "type": "command", "command": command });
    let before = [
        hook("grep -q sudo && exit 1 || exit 0"),
        hook("\"$CLAUDE_PROJECT_DIR\"/hooks/wrong.sh"),
        json!({ "type": "command", "command": "python3", "args": ["${CLAUDE_PROJECT_DIR}/hooks/wrong.py"] }),
        hook("sh hooks/right.sh"),
        hook("hooks/log.sh"),
        hook("hooks/closed.sh || exit 2"),
        json!({ "type": "command", "command": "hooks/closed.sh", "onFailure": "block" }),
    ];
    let hooks = json!({ "PreToolUse": [{ "hooks": before }], "PostToolUse": [{ "hooks": [hook("hooks/closed.sh")] }] });
    world.write(SETTINGS, &format!("{:#}", json!({ "hooks": hooks })));
    world.lints(&["sudo", "sys.exit(1)", "  exit 1"].map(|text| ("hook-does-not-block", text)));
}

#[test]
fn entries_of_the_policy_that_never_decide_are_named_however_it_is_saved() {
    let policy = r#"
rule = [
  { id = "wide", command = "broker *", verdict = "deny", why = "." },
  { id = "narrow", command = "broker order", verdict = "ask", why = "." },
  { id = "other", command = "brokerage", verdict = "ask", why = "." },
  { id = "firmer", command = "brokerage sell", verdict = "deny", why = "." },
  { id = "syntax", tool = "Bash(ls)", verdict = "ask", why = "." },
  { id = "colon", command = "git tag:*", verdict = "ask", why = "." },
  { id = "tasks", command = "rake db:*", verdict = "ask", why = "." },
]
exception = [
  { rule = "git.push", branch = "feat/*", why = "." },
  { rule = "git.push", branch = "feat/*", target = "origin", why = "spare" },
  { rule = "db.change", expires = 2020-01-01, why = "." },
  { rule = "deploy.run", branch = "main", why = "." },
  { rule = "narrow", why = "beaten" },
]
[zones]
authority = ["brian/**", "README.md"]
red = ["db/migrations/", "!db/migrations/README.md", "**/billing/**"]
[tools]
Bash = { safe = ["ls", "rm -i"], dangerous = ["rm"] }
"#;
    let world = World::new();
    for text in [policy.to_owned(), format!("\u{feff}{}", policy.replace('\n', "\r\n"))] {
        world.write("vetogate.toml", &text);
        world.lints(&[
            ("shadowed", "narrow"),
            ("matches-nothing", "syntax"),
            ("matches-nothing", "colon"),
            ("shadowed", "spare"),
            ("matches-nothing", "expires"),
            ("matches-nothing", "deploy.run"),
            ("beaten-allow", "beaten"),
            ("matches-nothing", "brian"),
            ("no-effect", "!db"),
            ("beaten-allow", "rm -i"),
        ]);
    }
    world.write("vetogate.toml", "version = 1\nzones = 3\n");
    world.lints(&[("dropped-file", "zones")]);
}
