//! The hook's answers, and the pieces of JSON that the hosts share for them.

use serde_json::{Map, Value, json};
use vetogate_authority::{AllowedCall, Permit};

use crate::events::{EventKind, Events};

#[derive(Debug, PartialEq)]
pub enum Answer {
    /// No objection. The host's own permissions still apply.
    Silence,
    /// Stops the call. The agent reads the reason.
    Deny(String),
    /// Shows the host's prompt. Check `Host::prompt_reaches_person` first.
    Ask(String),
    /// A human signed this call.
    Allow {
        permit: Permit<AllowedCall>,
        /// Dropped where `Protocol::takes_context_before_tool` is false.
        feedback: Option<String>,
    },
    /// No objection, and something for the agent to know. Dropped where the host takes no text at
    /// this event.
    Context { event: EventKind, text: String },
    /// No objection, and something for the person to know.
    Notice(String),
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
    pub const BLOCKING_CODE: u8 = 2;

    /// Blocks on every host and at every event that can be blocked. It is for a payload that could
    /// not be read, and for refusing a change of settings.
    pub fn block(reason: &str) -> Self {
        Self {
            stdout: String::new(),
            stderr: format!("{}\n", never_blank(reason)),
            code: Self::BLOCKING_CODE,
        }
    }
}

/// A decision under `hookSpecificOutput`, for the event before a tool.
pub(crate) fn nested_decision(
    events: &Events,
    decision: Option<&str>,
    fields: impl IntoIterator<Item = (&'static str, Option<Value>)>,
) -> Option<Value> {
    let fields = [("permissionDecision", decision.map(Value::from))].into_iter().chain(fields);
    let mut output: Map<_, _> =
        fields.filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
    if output.is_empty() {
        return None;
    }
    output.insert("hookEventName".to_owned(), json!(events.before_tool));
    Some(json!({ "hookSpecificOutput": output }))
}

/// A nested `deny` or `ask`.
pub(crate) fn nested_stop(events: &Events, decision: &str, reason: &str) -> Option<Value> {
    let reason = ("permissionDecisionReason", Some(json!(never_blank(reason))));
    nested_decision(events, Some(decision), [reason])
}

/// What goes with a nested `allow`.
pub(crate) fn changes(
    permit: &Permit<AllowedCall>,
    feedback: &Option<String>,
) -> [(&'static str, Option<Value>); 2] {
    [
        ("updatedInput", permit.arguments.clone()),
        ("additionalContext", feedback.clone().map(Value::from)),
    ]
}

pub(crate) fn context(events: &Events, event: EventKind, text: &str) -> Option<Value> {
    let event = events.name(event)?;
    Some(json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } }))
}

pub(crate) fn notice(text: &str) -> Value {
    json!({ "systemMessage": text })
}

/// `refusal` is the host's word for not letting the turn end.
pub(crate) fn turn_end(
    refusal: &str,
    agent: &Option<String>,
    person: &Option<String>,
) -> Option<Value> {
    let for_agent =
        agent.iter().flat_map(|text| [("decision", refusal), ("reason", never_blank(text))]);
    let fields = for_agent.chain(person.as_deref().map(|text| ("systemMessage", text)));
    let output: Map<_, _> = fields.map(|(key, text)| (key.to_owned(), json!(text))).collect();
    (!output.is_empty()).then(|| output.into())
}

/// Some hosts run a call that was refused without a reason.
pub(crate) fn never_blank(reason: &str) -> &str {
    if reason.trim().is_empty() { "Vetogate stopped this call." } else { reason }
}
