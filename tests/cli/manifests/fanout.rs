//! Limits on subagents.

use serde_json::json;

use super::Agent;
use crate::support::{Answer, World};

fn start(agent: Agent<'_>, model: &str) -> Answer {
    agent.tool("Agent", json!({ "prompt": "Work", "model": model }))
}

#[test]
fn by_default_thirty_subagents_an_hour_pass_and_the_next_asks() {
    let world = World::guarded("");
    let lead = Agent::lead(&world, "s", None);
    for id in (0..30).map(|number| format!("id-{number}")) {
        lead.start("Explore", &id).event("SubagentStop");
    }
    start(lead, "haiku").asks("31 subagents in an hour, and the limit is 30");
    start(Agent::lead(&world, "another", None), "haiku").passes();
}

#[test]
fn with_nobody_at_the_prompt_a_session_that_starts_sixty_five_gets_sixteen() {
    let world = World::guarded("");
    let mut start = world.payload("spawn_agent", json!({ "message": "Work" }));
    start["permission_mode"] = json!("bypassPermissions");
    let verdicts: Vec<_> =
        (0..65).map(|_| world.hook("codex", start.to_string()).answer().verdict).collect();
    assert_eq!(verdicts, [vec!["pass"; 16], vec!["deny"; 49]].concat());
}

#[test]
fn calls_that_race_share_the_places_exactly() {
    let world = World::guarded("[fanout]\nat_once = 3\n");
    let lead = Agent::lead(&world, "s", None);
    let verdicts: Vec<_> = std::thread::scope(|scope| {
        let calls: Vec<_> = (0..12).map(|_| scope.spawn(|| start(lead, "haiku").verdict)).collect();
        calls.into_iter().map(|call| call.join().unwrap()).collect()
    });
    assert_eq!(verdicts.iter().filter(|it| *it == "pass").count(), 3, "{verdicts:?}");
    let first = lead.sub("general-purpose", "id-1");
    first.event("SubagentStart");
    start(lead, "haiku").asks("4 subagents at once");
    first.event("SubagentStop");
    start(lead, "haiku").passes();
}

#[test]
fn an_expensive_model_has_the_lower_limit_whether_named_or_inherited() {
    let world = World::guarded("[fanout]\nexpensive_at_once = 1\n");
    let lead = Agent::lead(&world, "s", None);
    let mut inherits = lead.payload("PreToolUse", "Agent", json!({ "prompt": "Work" }));
    inherits["model"] = json!("claude-opus-5-6");
    world.hook("claude", inherits.to_string()).answer().passes();
    start(lead, "opus").asks("expensive model");
    start(lead, "haiku").passes();
}

#[test]
fn a_workflows_agents_are_held_back_until_there_is_room() {
    let world = World::guarded("[fanout]\nat_once = 1\nper_hour = 2\n");
    let lead = Agent::lead(&world, "s", None);
    lead.tool("Workflow", json!({ "script": "await agent('a')" })).passes();
    let [one, two, three] = ["id-1", "id-2", "id-3"].map(|id| lead.sub("workflow-subagent", id));
    assert_eq!(one.event("SubagentStart"), "");
    assert!(two.event("SubagentStart").contains("Make no more calls"));
    one.meets("", &["ls"]);
    two.meets("fanout.limit", &["ls"]);
    one.event("SubagentStop");
    two.meets("", &["ls"]);
    two.event("SubagentStop");
    three.bash("ls").denies("3 subagents in an hour");
    lead.tool("Workflow", json!({ "script": "await agent('a')" })).asks("fanout.limit");
}

#[test]
fn a_workflow_that_is_plainly_too_large_asks_first_and_once_approved_runs_whole() {
    let world = World::guarded("[fanout]\nper_hour = 2\n");
    let lead = Agent::lead(&world, "s", None);
    let workflow = |script: &str| json!({ "script": script });
    lead.tool(
        "Workflow",
        workflow("await parallel(Array.from({ length: 65 }, () => () => agent('a')))"),
    )
    .asks("makes 65");
    lead.tool("Workflow", workflow("const it = await agent('a'); if (it.score < 80) log(it)"))
        .passes();
    let three = workflow("for (let i = 0; i < 3; i++) await agent('a')");
    lead.tool("Workflow", three.clone()).asks("makes 3");
    world.hook("claude", lead.payload("PostToolUse", "Workflow", three).to_string()).succeeded();
    let verdicts = ["id-1", "id-2", "id-3", "id-4"]
        .map(|id| lead.sub("workflow-subagent", id).bash("ls").verdict);
    assert_eq!(verdicts, ["pass", "pass", "pass", "deny"]);
}

#[test]
fn a_model_must_be_named_where_the_policy_says_so() {
    let world = World::guarded("[fanout]\nrequire_model = true\n");
    world.write(".claude/agents/cheap.md", "---\r\nname: cheap\r\nmodel: haiku\r\n---\r\n");
    world.write("flow.js", "await agent('a', { model: 'haiku' })");
    let lead = Agent::lead(&world, "s", None);
    lead.tool("Agent", json!({ "prompt": "Work" })).denies("fanout.model");
    lead.tool("Agent", json!({ "subagent_type": "cheap" })).passes();
    lead.tool("Workflow", json!({ "scriptPath": "flow.js" })).passes();
    let workflow = |script: &str| lead.tool("Workflow", json!({ "script": script }));
    workflow("// agent(x)\nawait agent(`Say \\` and agent(1)`, {label: f(1), model})").passes();
    workflow("await agent('a', {model: 'haiku'}); await agent('Pick a {model: 1}')")
        .denies("fanout.model");
}
