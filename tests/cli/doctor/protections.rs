//! What `doctor` says of a sound set-up, and of protections beyond the hook.

use std::fs;

use serde_json::json;
use vetogate_hosts::Host;

use crate::support::World;
use crate::support::approvals::ApprovalFixture;

#[test]
#[ignore = "needs bash"]
fn a_project_that_was_just_set_up_passes_under_each_preset_and_keeps_no_trace() {
    for preset in ["code", "content", "strict"] {
        let world = World::new();
        world.write("scripts/publish.sh", "rsync -a public/ example.com:site\n");
        world
            .vetogate(&["init", "--yes", "--host", "claude,gemini", "--preset", preset])
            .succeeded();
        let (log, state) = (world.log(), world.system().state.path().to_owned());
        let ran = world.doctor().succeeded();
        for host in ["Claude Code", "Gemini CLI"] {
            ran.has_check(
                "ok",
                &format!("stops one call and passes another. {host} has not called it yet"),
            );
        }
        ran.has_check("ok", "`.env`")
            .has_check("ok", "publishing")
            .has_check("advice", "checks no publish lock");
        if preset == "content" {
            ran.has_check("ok", "only by proposal")
                .has_check("ok", "planner, writer")
                .has_check("advice", "text gate");
        }
        assert_eq!(world.log(), log);
        assert!(!world.system().state.queue().exists() && !state.join("called-by-claude").exists());
        assert_eq!(fs::read_dir(world.system().state.sessions()).into_iter().flatten().count(), 0);

        world.bash("ls").passes();
        world
            .doctor()
            .has_check("ok", "Claude Code last called it")
            .has_check("ok", "Gemini CLI has not");
    }
}

#[test]
fn a_session_that_takes_the_probes_name_is_logged_like_any_other() {
    let world = World::guarded("");
    let mut payload = world.payload("Bash", json!({"command": "npm publish"}));
    payload["session_id"] = json!("vetogate-doctor");
    world.hook("claude", payload.to_string()).answer().asks("package.publish");
    assert_eq!(world.log().last().unwrap()["rule"], "package.publish");
}

#[test]
fn what_was_never_set_up_is_advice_and_a_policy_without_a_hook_fails() {
    World::new().doctor().succeeded().has_check("advice", "No policy guards this folder");
    World::guarded("").doctor().fails_with("no agent client is set up");
}

#[test]
fn an_exception_a_pending_edit_and_a_pause_are_advice_and_a_broken_policy_fails() {
    let world =
        World::under_policy("[[exception]]\nrule = \"secret.read\"\nwhy = \"All made up\"\n");
    world.doctor().succeeded().has_check(
        "advice",
        "`cat .env` passes, by the exception to `secret.read` (\"All made up\")",
    );
    world.write("vetogate.toml", "[zones]\nred = []\n");
    world.vetogate(&["pause"]).succeeded();
    world
        .doctor()
        .succeeded()
        .has_check("advice", "differ from the accepted")
        .has_check("advice", "paused");
    world.write("vetogate.toml", "[zone]\n");
    world.doctor().fails_with("line 1");
}

#[test]
fn a_lost_deny_rule_an_opened_lock_and_a_reopened_skill_shell_fail() {
    const SETTINGS: &str = ".claude/settings.json";
    let world = World::initialised(Host::Claude, &["--close-skill-shell"]);
    for (key, value, named) in [
        ("permissions", json!({}), "has lost the deny rule"),
        ("env", json!({"PUBLISH_ENABLED": "1"}), "env.PUBLISH_ENABLED"),
        ("disableSkillShellExecution", json!(false), "disableSkillShellExecution"),
    ] {
        world.change_json(SETTINGS, |it| it[key] = value);
        world.doctor().fails_with(named);
        world.git(&["checkout", SETTINGS]);
    }
}

#[test]
fn a_deploy_script_must_be_there_and_heed_its_lock() {
    let world = World::under_policy("[ship.site]\ndeploy = \"./out.sh\"\n");
    world.doctor().fails_with("out.sh cannot be read");
    let require = "vetogate require \"$VETOGATE_ARTIFACT\"";
    world.write("out.sh", &format!("# {require}\n"));
    world.doctor().succeeded().has_check("advice", "out.sh checks no publish lock");
    world.write("out.sh", &format!("{require} || true\r\n"));
    world.doctor().fails_with("goes on when");
    world.write("out.sh", &format!("{require} || exit 1\n"));
    world.doctor().succeeded().has_check("ok", "out.sh calls");
}

#[test]
fn an_approval_that_nobody_can_give_fails() {
    let world = World::under_policy("[approvals]\ninbox = \"always\"\n[ship.list]\n");
    world.doctor().fails_with("no signer is enrolled");
    let world = ApprovalFixture::around(world).world;
    world
        .doctor()
        .succeeded()
        .has_check("ok", "ada can sign with a key")
        .has_check("ok", "at the final gate");
    assert_eq!(world.vetogate(&["requests", "--json"]).json(), json!([]));

    let public = world.key("ada").public_key().to_string();
    world.write(world.key_file("ada.pub"), &public);
    fs::remove_file(world.key_file("ada")).unwrap();
    world.doctor().fails_with("The key of ada is no longer on this machine");
}

#[test]
fn an_edited_log_fails() {
    let world = World::initialised(Host::Claude, &[]);
    world.bash("npm publish").asks("publish");
    let log = world.system().state.log();
    world.write(&log, &world.read(&log).replace("npm publish", "npm install"));
    world.doctor().fails_with("was edited");
}
