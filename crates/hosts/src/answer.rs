//! Answers, in the form that each host honours.

use serde_json::{Map, Value, json};

use crate::Host;

#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    /// No objection. The host's own permissions still apply.
    Silence,
    /// Stops the call. The agent reads the reason.
    Deny(String),
    /// Shows the host's prompt. Check [`Host::prompt_reaches_person`] first.
    Ask(String),
    /// A human signed this call.
    Allow {
        /// The whole input to run in place of the agent's.
        input: Option<Map<String, Value>>,
        /// Dropped where [`Host::takes_feedback_before_tool`] is false.
        feedback: Option<String>,
    },
    /// Tells the agent something in answer to an after-tool event.
    Afterword(String),
    /// No objection, and something for the agent to know. Dropped like the feedback of `Allow`.
    Note(String),
    /// Tells the agent something as its session starts.
    Opening(String),
    /// Tells a subagent something as it starts.
    Briefing(String),
    TurnEnd {
        /// Makes the agent go on, with this as its prompt.
        agent: Option<String>,
        person: Option<String>,
    },
}

/// What the hook process prints and exits with.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

impl Reply {
    /// Blocks on every host and every event that can be blocked, so it serves when the payload
    /// could not be read, and to refuse a change of settings.
    pub fn block(reason: &str) -> Self {
        Self { stdout: String::new(), stderr: format!("{}\n", never_blank(reason)), code: 2 }
    }
}

impl Host {
    pub fn reply(self, answer: &Answer) -> Reply {
        let body = match self {
            Self::Claude | Self::Codex => self.nested_decision(answer),
            Self::Gemini => top_level_decision(answer),
        };
        Reply {
            stdout: body.map(|body| format!("{body}\n")).unwrap_or_default(),
            ..Reply::default()
        }
    }

    /// Where false, send a signer's feedback as an [`Answer::Afterword`].
    pub fn takes_feedback_before_tool(self) -> bool {
        self != Self::Gemini
    }

    fn nested_decision(self, answer: &Answer) -> Option<Value> {
        let mut output = Map::new();
        let mut set = |key: &str, value: Value| output.insert(key.to_owned(), value);
        let event = "PreToolUse";
        match answer {
            Answer::Silence => {}
            Answer::Deny(reason) | Answer::Ask(reason) => {
                // Codex takes `ask` for a failed hook, and by default then runs the call.
                let asks = self == Self::Claude && matches!(answer, Answer::Ask(_));
                set("permissionDecision", json!(if asks { "ask" } else { "deny" }));
                set("permissionDecisionReason", json!(never_blank(reason)));
            }
            Answer::Allow { input, feedback } => {
                // Codex accepts `allow` only together with a changed input.
                if self == Self::Claude || input.is_some() {
                    set("permissionDecision", json!("allow"));
                }
                if let Some(input) = input {
                    set("updatedInput", json!(input));
                }
                if let Some(feedback) = feedback {
                    set("additionalContext", json!(feedback));
                }
            }
            Answer::Afterword(text) => return Some(context("PostToolUse", text)),
            Answer::Note(text) => return Some(context(event, text)),
            Answer::Opening(text) => return Some(context("SessionStart", text)),
            Answer::Briefing(text) => return Some(context("SubagentStart", text)),
            Answer::TurnEnd { agent, person } => return turn_end("block", agent, person),
        }
        if output.is_empty() {
            return None;
        }
        output.insert("hookEventName".to_owned(), json!(event));
        Some(json!({ "hookSpecificOutput": output }))
    }
}

fn top_level_decision(answer: &Answer) -> Option<Value> {
    Some(match answer {
        Answer::Silence | Answer::Note(_) | Answer::Briefing(_) => return None,
        Answer::Deny(reason) => json!({ "decision": "deny", "reason": never_blank(reason) }),
        // The prompt shows `systemMessage`, and not `reason`.
        Answer::Ask(reason) => {
            json!({ "decision": "ask", "reason": reason, "systemMessage": reason })
        }
        Answer::Allow { input: None, .. } => json!({ "decision": "allow" }),
        Answer::Allow { input: Some(input), .. } => json!({
            "decision": "allow",
            "hookSpecificOutput": { "hookEventName": "BeforeTool", "tool_input": input },
        }),
        Answer::Afterword(text) => context("AfterTool", text),
        Answer::Opening(text) => context("SessionStart", text),
        Answer::TurnEnd { agent, person } => return turn_end("deny", agent, person),
    })
}

fn context(event: &str, text: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
}

/// `refusal` is the host's word for not letting the turn end.
fn turn_end(refusal: &str, agent: &Option<String>, person: &Option<String>) -> Option<Value> {
    let for_agent =
        agent.iter().flat_map(|text| [("decision", refusal), ("reason", never_blank(text))]);
    let fields = for_agent.chain(person.as_deref().map(|text| ("systemMessage", text)));
    let output: Map<_, _> = fields.map(|(key, text)| (key.to_owned(), json!(text))).collect();
    (!output.is_empty()).then(|| output.into())
}

/// Codex and Gemini CLI run a call that was refused without a reason.
fn never_blank(reason: &str) -> &str {
    if reason.trim().is_empty() { "Vetogate stopped this call." } else { reason }
}
