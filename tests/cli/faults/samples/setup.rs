//! What `init` and the other commands that set something up have stored.

use std::fs;

use serde_json::Value;

use super::{RELEASED, Sample};
use crate::support::files::files_below;

#[test]
fn uninstall_and_removing_the_export_leave_the_files_as_they_were() {
    let sample = Sample::moved(RELEASED, "setup");
    let world = &sample.world;
    sample.vetogate("policy export --host codex --remove").succeeded();
    assert!(!world.has(".codex/rules/vetogate-export.rules"));
    sample.vetogate("uninstall --all --yes").succeeded();
    assert_eq!(world.git(&["status", "--porcelain"]), "?? decisions/\n?? vetogate.toml\n");
    for client in [".claude", ".codex", ".gemini"] {
        assert!(!world.home.join(client).exists(), "{:?}", files_below(&world.home.join(client)));
    }
    assert_eq!(sample.vetogate("policy accept --dry-run").code, 3);
}

#[test]
fn uninstall_keeps_what_a_person_has_added_since() {
    let sample = Sample::moved(RELEASED, "setup");
    let world = &sample.world;
    world.write("AGENTS.md", &(world.read("AGENTS.md") + "Be kind.\n"));
    world.write(
        ".claude/settings.json",
        &world.read(".claude/settings.json").replace("opus", "haiku"),
    );
    sample.vetogate("uninstall --all --yes").succeeded();
    assert_eq!(
        Vec::from_iter(world.read("AGENTS.md").split_whitespace()),
        ["Be", "brief.", "Be", "kind."]
    );
    assert_eq!(world.read(".claude/settings.json"), "{\n  \"model\": \"haiku\"\n}\n");
}

#[test]
fn the_registered_hook_runs_with_the_users_accepted_rules_and_programs() {
    let sample = Sample::moved(RELEASED, "setup");
    sample.vetogate("policy accept --dry-run").succeeded().mentions("Nothing to accept");
    fs::remove_dir_all(sample.system().config).unwrap();
    let settings: Value =
        serde_json::from_str(&sample.world.read("../.claude/settings.json")).unwrap();
    let hook = &settings["hooks"]["PreToolUse"][0]["hooks"][0];
    let hook = [&hook["command"]].into_iter().chain(hook["args"].as_array().unwrap());
    // Git may be elsewhere on this machine.
    let hook = hook.map(|it| it.as_str().unwrap()).take_while(|it| *it != "--git");
    let words = Vec::from_iter(["CLAUDE_CODE_SESSION_ATTENDED=1"].into_iter().chain(hook));
    let bash = |folder: &std::path::Path, command: &str| {
        let call = serde_json::json!({ "cwd": folder, "tool_input": { "command": command } });
        sample.start(&words, &sample.payload("first", call)).answer()
    };
    let (project, home) = (&sample.world.project, &sample.world.home);
    bash(project, "broker order buy").denies("no-broker");
    bash(home, "bookie order bet").denies("no-bookie");
    bash(home, "shipit").asks("deploy.run");
    bash(home, "shipit status").passes();
}

#[test]
#[ignore = "slow"]
fn the_phone_set_up_goes_on_with_the_answers_that_were_given() {
    let sample = Sample::moved(RELEASED, "setup");
    let phone = sample.vetogate("phone --yes --listen 127.0.0.1:1");
    phone.mentions("https://inbox.example.com").mentions("you chose --no-service");
}

#[test]
#[ignore = "needs faketime and user namespaces"]
fn health_goes_on_from_its_last_report_and_holds_the_log_to_its_recorded_head() {
    let sample = Sample::as_made(RELEASED, "setup");
    sample.vetogate("health --last").mentions("backup last ran 0 seconds ago");
    let report = sample.vetogate("health --no-notify --json").json();
    assert_eq!(report["runs"].as_array().unwrap().len(), 2);
    assert!(report.to_string().contains("backup last ran"), "{report}");

    let sample = Sample::as_made(RELEASED, "setup");
    for file in ["log.jsonl", "log.head"] {
        fs::remove_file(sample.state().join(file)).unwrap();
    }
    sample.vetogate("doctor").mentions("The log was cut").mentions("log-heads.jsonl");
}

#[test]
#[ignore = "needs bubblewrap, faketime and user namespaces"]
fn the_shell_prefix_runs_and_clears_away_what_a_killed_sandbox_left() {
    let sample = Sample::as_made(RELEASED, "setup");
    assert!(sample.world.has(".git/commondir"));
    sample
        .start(&["sh", "../.config/vetogate/bin/shell", "echo inside"], "")
        .succeeded()
        .mentions("inside");
    assert!(!sample.world.has(".git/commondir"));
}
