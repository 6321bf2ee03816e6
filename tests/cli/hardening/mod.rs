//! `replay`, `policy diff`, `policy test` and `learn`.

mod diff;
mod learn;
mod replay;
mod searching;
mod story;

use serde_json::json;

use crate::support::World;

const TRANSCRIPT: &str = "../.claude/projects/project/session.jsonl";

impl World {
    /// Claude Code's lines for these commands, cut down to the keys that are read.
    fn lines_for(&self, commands: &[&str]) -> String {
        let line = |(command, number): (&&str, u32)| {
            let id = format!("toolu_{number}");
            let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
            let line = json!({
                "parentUuid": "a",
                "message": {"content": [call]},
                "type": "assistant",
                "timestamp": format!("2020-01-01T10:{:02}:00Z", number % 60),
                "cwd": self.project,
            });
            format!("{line}\n")
        };
        commands.iter().zip(0..).map(line).collect()
    }

    fn has_transcript_of(&self, commands: &[&str]) {
        self.write(TRANSCRIPT, &self.lines_for(commands));
    }
}
