//! A yes at the client's prompt is remembered for the session, where repeating is harmless.

mod clients;
mod ending;
mod local;
mod proof;
mod reach;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::{Answer, VETOGATE, World, run};

const OFFER: &str = "A yes is remembered for this session";
const LOOK: &str = "ssh web-1 uptime";
const LOOK_AGAIN: &str = "ssh deploy@WEB-1 'journalctl -u app | tail'";

impl World {
    /// The payload before a call that has an id of its own.
    fn fresh(&self, tool: &str, input: Value) -> Value {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        let id = format!("call-{}", CALLS.fetch_add(1, Ordering::Relaxed));
        with(&self.payload(tool, input), json!({ "tool_use_id": id }))
    }

    fn shell(&self, command: &str) -> Value {
        self.fresh("Bash", json!({ "command": command }))
    }

    fn before(&self, payload: &Value) -> Answer {
        self.hook("claude", payload.to_string()).answer()
    }

    fn after(&self, payload: &Value) {
        let ended = with(payload, json!({ "hook_event_name": "PostToolUse" }));
        self.hook("claude", ended.to_string()).succeeded();
    }

    /// The person is asked, and says yes. Returns the question.
    #[track_caller]
    fn say_yes(&self, payload: &Value) -> Answer {
        let question = self.before(payload);
        question.asks("");
        self.after(payload);
        question
    }

    /// By `explain`, since a question that is left unanswered would itself end a yes.
    #[track_caller]
    fn would_ask(&self, payload: &Value) {
        let mut explain = self.command(VETOGATE);
        let ran = run(explain.args(["explain", "--json"]), payload.to_string().as_bytes());
        let report = ran.json();
        assert!(
            report["verdict"] != "pass" && report["remembered"] == json!([]),
            "{payload}\n{report:#}"
        );
    }
}

fn with(payload: &Value, fields: Value) -> Value {
    let mut payload = payload.clone();
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    payload
}
