//! Safe file operations, `scan` and `restore`.

mod restore;
mod rules;
mod scan;

use serde_json::{Value, json};

use crate::support::{World, run};

/// Runs a call's command in the scratch project, and tells the hook that it has ended.
fn carry_out(world: &World, payload: &Value) {
    let command = payload["tool_input"]["command"].as_str().unwrap();
    run(world.command("bash").args(["-c", command]), b"").succeeded();
    let mut after = payload.clone();
    after["hook_event_name"] = json!("PostToolUse");
    after["tool_response"] = json!({});
    world.hook("claude", after.to_string()).succeeded();
}
