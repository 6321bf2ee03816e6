//! Manifests, the private tier and fan-out.

mod bounds;
mod clients;
mod fanout;
mod marks;
mod routes;
mod sanitize;

use serde_json::{Value, json};

use crate::support::{Answer, World};

const ZONES: &str =
    "[zones]\nauthority = ['brain/**']\nprivate = ['private/**']\npublic = ['output/**']\n";
const MANIFESTS: &str = "
[agent.writer]
read = ['brain/**', 'plans/**']
write = ['output/**']

[agent.planner]
read = ['brain/**', 'private/**']
";
const NOTES: &str =
    "The mill has agreed to halve its price if we leave the market stall by spring.\n";

/// A business with private notes, which are committed, and with `more` in its policy.
fn business(more: &str) -> World {
    let world = World::new();
    stock(&world);
    world.write("vetogate.toml", &format!("{ZONES}{MANIFESTS}{more}"));
    world.commit();
    world.accept(&world.project);
    world
}

fn stock(world: &World) {
    world.write("private/notes.md", NOTES);
    world.write("brain/voice.md", "Plain words.\n");
    world.write("output/old.md", "An old post.\n");
}

/// One agent of a Claude Code session, as the hook hears of it.
#[derive(Clone, Copy)]
struct Agent<'a> {
    world: &'a World,
    session: &'a str,
    name: Option<&'a str>,
    id: Option<&'a str>,
}

impl<'a> Agent<'a> {
    /// The agent that a person starts, with `--agent` if it has a name.
    fn lead(world: &'a World, session: &'a str, name: Option<&'a str>) -> Self {
        Self { world, session, name, id: None }
    }

    fn sub(self, name: &'a str, id: &'a str) -> Self {
        Self { name: Some(name), id: Some(id), ..self }
    }

    /// Starts a subagent as the client does: a call, and then an announcement.
    #[track_caller]
    fn start(self, name: &'a str, id: &'a str) -> Self {
        self.tool("Agent", json!({ "subagent_type": name, "prompt": "Work" })).passes();
        let child = self.sub(name, id);
        child.event("SubagentStart");
        child
    }

    fn payload(self, event: &str, tool: &str, input: Value) -> Value {
        let mut payload = self.world.payload(tool, input);
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!(self.session);
        payload["agent_type"] = json!(self.name);
        payload["agent_id"] = json!(self.id);
        payload
    }

    /// What the hook says to an event that is about no tool.
    fn event(self, event: &str) -> String {
        self.world.hook("claude", self.payload(event, "", json!({})).to_string()).succeeded().stdout
    }

    /// Context without a decision is a pass, and stands as its reason.
    fn tool(self, tool: &str, input: Value) -> Answer {
        let ran = self.world.hook("claude", self.payload("PreToolUse", tool, input).to_string());
        match ran.stdout.contains("additionalContext") && !ran.stdout.contains("permissionDecision")
        {
            true => Answer { verdict: "pass".to_owned(), reason: ran.stdout },
            false => ran.answer(),
        }
    }

    fn bash(self, command: &str) -> Answer {
        self.tool("Bash", json!({ "command": command }))
    }

    /// Asserts that each command is stopped by the rule, or passes if that is empty.
    #[track_caller]
    fn meets(self, rule: &str, commands: &[&str]) {
        let wrong =
            commands.iter().map(|command| (command, self.bash(command))).filter(|(_, answer)| {
                match rule {
                    "" => answer.verdict != "pass",
                    _ => answer.verdict != "deny" || !answer.reason.contains(&format!("[{rule}]")),
                }
            });
        let wrong: Vec<_> = wrong.collect();
        assert!(wrong.is_empty(), "expected `{rule}`: {wrong:#?}");
    }
}
