//! Only the end of the very call that a person was asked about is a yes.

use serde_json::json;
use vetogate_hosts::PROMPT_VARIABLE;

use super::{LOOK, LOOK_AGAIN, OFFER, with};
use crate::support::{World, run};

#[test]
fn the_end_of_another_call_or_of_one_that_never_started_is_no_yes() {
    let world = World::guarded("");
    let failed = json!({ "hook_event_name": "PostToolUseFailure" });
    let ended = |fields| with(&json!({ "hook_event_name": "PostToolUse" }), fields);
    for end in [
        ended(json!({ "tool_use_id": "another" })),
        ended(json!({ "tool_input": { "command": "ls" } })),
        ended(json!({ "session_id": "another" })),
        with(&failed, json!({ "is_interrupt": true })),
    ] {
        let call = world.shell(LOOK);
        world.before(&call).asks(OFFER);
        world.hook("claude", with(&call, end).to_string()).succeeded();
    }
    world.after(&world.shell(LOOK));

    world.bash(LOOK).asks(OFFER);
}

#[test]
fn a_call_that_started_and_then_failed_was_agreed_to() {
    for end in [json!({}), json!({ "is_interrupt": true, "duration_ms": 20 })] {
        let world = World::guarded("");
        let call = world.shell(LOOK);
        world.before(&call).asks(OFFER);
        let failed = with(&call, json!({ "hook_event_name": "PostToolUseFailure" }));
        world.hook("claude", with(&failed, end).to_string()).succeeded();
        world.bash(LOOK_AGAIN).passes();
        world.before(&with(&world.shell(LOOK), json!({ "session_id": "another" }))).asks(OFFER);
    }
}

#[test]
fn nothing_is_promised_or_kept_where_the_run_of_a_call_proves_no_person() {
    let world = World::guarded("");
    for fields in [
        json!({ "permission_mode": "bypassPermissions" }),
        json!({ "permission_mode": "dontAsk" }),
        json!({ "permission_mode": "aModeOfALaterVersion" }),
        json!({ "tool_use_id": null }),
        json!({ "session_id": "" }),
    ] {
        let question = world.say_yes(&with(&world.shell(LOOK), fields));
        assert!(!question.reason.contains(OFFER), "{question:?}");
    }
    let call = world.shell(LOOK);
    let mut headless = world.hook_command("claude");
    headless.env("CLAUDE_CODE_SESSION_ATTENDED", "0");
    run(&mut headless, call.to_string().as_bytes()).answer().denies("no prompt");
    world.after(&call);
    world.hook("codex", call.to_string()).answer().denies("no prompt");
    world.after(&call);
    world.bash(LOOK).asks(OFFER);
}

#[test]
fn an_end_that_comes_through_a_sandboxs_broker_is_no_yes() {
    let world = World::guarded("");
    let call = world.shell(LOOK);
    world.before(&call).asks(OFFER);
    let ended = with(&call, json!({ "hook_event_name": "PostToolUse" })).to_string();
    run(world.hook_command("claude").env(PROMPT_VARIABLE, "true"), ended.as_bytes()).succeeded();
    world.bash(LOOK).asks(OFFER);
}

#[test]
fn an_agent_cannot_report_an_end_or_write_the_memory() {
    let world = World::guarded("");
    world.bash("echo '{}' | vetogate-hook claude").denies("guard.");
    world.bash("echo '{}' >> ~/.local/state/vetogate/sessions/a.yeses").denies("guard.files");
}

#[test]
fn a_subagent_shares_a_yes_only_if_the_same_manifests_bind_it() {
    let world = World::guarded("[agent.reviewer]\nwrite = ['reviews/**']\n");
    let read = |name: &str| {
        let call = world.fresh("Read", json!({ "file_path": world.project.join(".env") }));
        with(&call, json!({ "agent_type": name, "agent_id": name }))
    };
    world.say_yes(&world.shell("cat .env"));
    world.before(&read("Explore")).passes();
    world.before(&read("reviewer")).asks("secret.read");
}

#[test]
fn an_agent_that_has_read_a_private_file_uses_no_earlier_yes() {
    let world = World::guarded(
        "[zones]\nprivate = ['private/**']\n[agent.default]\nread = ['**', 'private/**']\n",
    );
    world.write("private/notes.md", "Only for us.\n");
    world.say_yes(&world.shell("cat .env"));
    world.bash("cat .env").passes();
    world.hook("claude", world.shell("cat private/notes.md").to_string()).succeeded();
    world.bash("cat .env").asks("secret.read");
}
