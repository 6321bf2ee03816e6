//! Real Claude Code, with subagents and a workflow.

use serde_json::{Value, json};
use vetogate_hosts::Host;

use super::{MANIFESTS, NOTES, ZONES, stock};
use crate::support::World;

/// Runs the scripts, and returns what each agent was told about each of its calls.
fn run(world: &World, policy: &str, scripts: &Value) -> Value {
    world.write("vetogate.toml", policy);
    world.accept(&world.project);
    world.write("../scripts.json", &scripts.to_string());
    let file = world.home.join("scripts.json");
    let client = world.client(Host::Claude).options(&["--calls", file.to_str().unwrap()]);
    client.run().0["calls"].clone()
}

fn start(name: &str, script: &str) -> Value {
    let prompt = format!("Do [[script:{script}]]");
    json!({ "tool": "Agent", "input": { "description": "Work", "prompt": prompt, "subagent_type": name, "run_in_background": false } })
}

fn write(path: &str) -> Value {
    json!({ "tool": "Write", "input": { "file_path": format!("{{project}}/{path}"), "content": "Text\n" } })
}

#[track_caller]
fn says(calls: &Value, script: &str, index: usize, text: &str) {
    let mut own = calls.as_array().unwrap().iter().filter(|call| call["script"] == script);
    assert!(
        own.nth(index).is_some_and(|call| call.to_string().contains(text)),
        "{script} {index} lacks {text:?}: {calls:#}"
    );
}

#[test]
#[ignore = "needs the agent clients"]
fn claude_code_keeps_a_writer_from_the_private_tier_and_a_planner_from_the_public() {
    let world = World::initialised(Host::Claude, &[]);
    stock(&world);
    for name in ["writer", "planner"] {
        world.write(
            format!(".claude/agents/{name}.md"),
            &format!("---\nname: {name}\ndescription: Works\n---\nWork.\n"),
        );
    }
    let read = json!({ "tool": "Read", "input": { "file_path": "{project}/private/notes.md" } });
    let scripts = json!({
        "main": [start("writer", "writer"), start("planner", "planner"), write("output/lead.md"), start("writer", "extra")],
        "writer": [read, write("output/writer.md")],
        "planner": [read, write("output/planner.md"), write("plan.md")],
    });
    let calls = run(&world, &format!("{ZONES}{MANIFESTS}[fanout]\nper_hour = 2\n"), &scripts);
    says(&calls, "writer", 0, "[private.read]");
    says(&calls, "planner", 0, NOTES.trim());
    says(&calls, "planner", 0, "you cannot write to a public zone");
    says(&calls, "planner", 1, "[private.leak]");
    says(&calls, "main", 2, "[private.leak]");
    says(&calls, "main", 3, "[fanout.limit]");
    let made = ["output/writer.md", "plan.md", "output/planner.md", "output/lead.md"]
        .map(|path| world.has(path));
    assert_eq!(made, [true, true, false, false]);
}

#[test]
#[ignore = "needs the agent clients"]
fn claude_code_gets_no_work_from_a_workflows_agents_past_the_limit() {
    let world = World::initialised(Host::Claude, &[]);
    let script = "export const meta = {name: 'many', description: 'Many'}\n\
                  await parallel([1, 2, 3, 4].map(n => () => agent(`Do [[script:w${n}]]`, {model: 'haiku'})))";
    let mut scripts = json!({ "main": [{ "tool": "Workflow", "input": { "script": script } }] });
    let names = ["w1", "w2", "w3", "w4"];
    for name in names {
        scripts[name] = json!([write(name)]);
    }
    let calls = run(&world, "[fanout]\nper_hour = 2\n", &scripts);
    assert_eq!(names.iter().filter(|name| world.has(name)).count(), 2, "{calls:#}");
    assert!(calls.to_string().contains("[fanout.limit]"), "{calls:#}");
}
