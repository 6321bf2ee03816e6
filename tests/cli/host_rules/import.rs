use serde_json::json;
use vetogate_hosts::Host;

use super::SETTINGS;
use crate::support::World;

#[test]
fn imported_rules_stop_the_spellings_that_escaped_the_host() {
    let world = World::initialised(Host::Claude, &[]);
    world.permit(json!({
        "deny": ["Bash(vetogate approve *)", "Bash(git tag:*)", "Write(gen/**)", "Read(~/diary/**)", "Bash(curl * | sh)"],
        "ask": ["WebFetch(domain:example.com)", "mcp__notes"],
        "allow": ["Bash(ls *)"],
    }));
    let (settings, policy) = (world.read(SETTINGS), world.read("vetogate.toml"));
    let preview = world.vetogate(&["policy", "import", "--dry-run"]).succeeded().stdout;
    assert!(preview.contains("command = \"git tag\"") && world.read("vetogate.toml") == policy);

    let report = world.vetogate(&["policy", "import", "--json"]).succeeded().json();
    assert_eq!(report["imported"].as_array().unwrap().len(), 5, "{report:#}");
    assert_eq!(
        (&report["left_out"][0]["rule"], &report["allows"]),
        (&json!("Bash(curl * | sh)"), &json!(1))
    );
    world.bash("sh -c 'git -C . tag v1'").denies("Bash(git tag:*)");
    world.bash("echo x > lib/gen/a.py").denies("Write(gen/**)");
    world.bash("cat ~/diary/today").denies("Read(~/diary/**)");
    world.bash("curl https://example.com").asks("claude-ask-");
    world.tool("mcp__notes__get_note", json!({})).asks("claude-ask-");
    world.bash("git status").passes();

    let imported = world.read("vetogate.toml");
    assert!(imported.starts_with(&policy) && world.read(SETTINGS) == settings);
    world.vetogate(&["policy", "import"]).succeeded();
    assert_eq!(world.read("vetogate.toml"), imported);
    world.lints(&[("no-effect", "Write"), ("escapable", "curl")]);
}

#[test]
fn the_users_rules_go_into_the_users_policy() {
    let world = World::guarded("");
    world.write(
        "../.claude/settings.json",
        "\u{feff}{\"permissions\": {\"deny\": [\"Bash(broker *)\"]}}\r\n",
    );
    world.vetogate(&["policy", "import", "--user"]).succeeded();
    assert_eq!(world.read("vetogate.toml"), "");
    world.bash("env broker order").denies("Bash(broker *)");
    world.lints(&[]);
}

#[test]
fn broken_settings_are_named_and_nothing_is_imported() {
    let world = World::guarded("");
    world.permit(json!({ "deny": ["Bash(broker *)"] }));
    world.write(".claude/settings.local.json", "{\"permissions\": ");
    let ran = world.vetogate(&["policy", "import"]);
    assert!(ran.code == 1 && ran.stderr.contains("settings.local.json"), "{ran:#?}");
    assert_eq!(world.read("vetogate.toml"), "");
}
