//! An agent's session, played event by event without a client.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::files::await_file_clock;
use crate::support::{Answer, Ran, World, run};

/// One session, as Claude Code reports it with a person at its prompt.
pub struct Agent<'w>(pub &'w World, pub &'w str);

impl<'w> Agent<'w> {
    pub fn start(world: &'w World, session: &'w str, prompt: &str) -> Self {
        let agent = Self(world, session);
        agent.event("SessionStart", json!({ "source": "startup" }));
        agent.prompt(prompt);
        agent
    }

    pub fn event(&self, name: &str, mut fields: Value) -> Ran {
        fields["hook_event_name"] = json!(name);
        fields["session_id"] = json!(self.1);
        fields.as_object_mut().unwrap().entry("cwd").or_insert(json!(self.0.project));
        self.0.hook("claude", fields.to_string())
    }

    /// Returns what the hook printed, as `stop` does.
    pub fn prompt(&self, text: &str) -> String {
        self.event("UserPromptSubmit", json!({ "prompt": text })).succeeded().stdout
    }

    pub fn stop(&self) -> String {
        self.event("Stop", json!({ "stop_hook_active": false })).succeeded().stdout
    }

    /// The hook sees `command`, and `script` is what happens. With no script, the call does not run.
    pub fn call(&self, command: &str, script: Option<&str>) -> Answer {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        let id = format!("call-{}", CALLS.fetch_add(1, Ordering::Relaxed));
        let call =
            json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": id });
        let answer = self.event("PreToolUse", call.clone()).answer();
        if let Some(script) = script {
            assert_ne!(answer.verdict, "deny", "{answer:?}");
            // A file that is stamped before the call began is not the agent's.
            await_file_clock();
            sh(self.0, script);
            self.event("PostToolUse", call);
        }
        answer
    }

    pub fn bash(&self, command: &str) -> Answer {
        self.call(command, Some(command))
    }

    /// For a command that would reach the network.
    pub fn pretend(&self, command: &str) -> Answer {
        self.call(command, Some(":"))
    }

    pub fn opaquely(&self, script: &str) {
        self.call("some-tool --all", Some(script)).passes();
    }
}

#[track_caller]
pub fn sh(world: &World, script: &str) {
    run(world.command("sh").args(["-ec", script]), b"").succeeded();
}
