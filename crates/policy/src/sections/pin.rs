//! `pin`: incidents whose verdict must not change.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use toml::Spanned;
use vetogate_effects::{Call, MemoryFacts, ToolInput};

use crate::context::shell_call;
use crate::policy::Layer;
use crate::policy::sections::pin::{Incident, PinnedCall};
pub use crate::policy::sections::pin::{Pin, Section};
use crate::syntax::error::Mistake;
use crate::syntax::patterns::one;
use crate::syntax::values::SpannedText;
use crate::table::RuleField;
use crate::{BuiltIn, Policy, PolicyChanges, PolicyScope, Verdict};

pub(crate) const RULES: &[BuiltIn] = &[];

pub(crate) type Form = Vec<PinForm>;

/// A call that once went wrong, and the verdict that it must get from now on.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "pin"))]
#[serde(deny_unknown_fields)]
pub(crate) struct PinForm {
    /// The whole shell command.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    command: Option<SpannedText>,
    /// In place of a command, an MCP tool: `mcp__SERVER__TOOL`.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    tool: Option<SpannedText>,
    /// "ask" or "deny" for at least that verdict, or "pass" for a false alarm.
    #[cfg_attr(test, schemars(with = "String", regex(pattern = "^(pass|ask|deny)$")))]
    verdict: Spanned<Verdict>,
    /// The rule that must give the verdict. Any, if left out.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    rule: Option<SpannedText>,
    /// The agent that makes the call.
    agent: Option<String>,
    /// The text of each file that the call depends on, by its path from the project's root.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// What happened.
    #[cfg_attr(test, schemars(with = "String"))]
    why: SpannedText,
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    form.iter().map(pin).collect()
}

fn pin(form: &PinForm) -> Result<Pin, Mistake> {
    let verdict = *form.verdict.get_ref();
    let attempt = match (&form.command, &form.tool) {
        (Some(command), None) => PinnedCall::Command(one(RuleField::Stops, command)?),
        (None, Some(tool)) => {
            let parts = tool.get_ref().strip_prefix("mcp__").and_then(|it| it.split_once("__"));
            let (server, name) =
                parts.ok_or_else(|| Mistake::at(tool, "write it as `mcp__SERVER__TOOL`"))?;
            PinnedCall::Tool { server: server.to_owned(), name: name.to_owned() }
        }
        _ => return Err(Mistake::at(&form.verdict, "a pin takes either `command` or `tool`")),
    };
    if let Some(rule) = form.rule.as_ref().filter(|_| verdict == Verdict::Pass) {
        return Err(Mistake::at(rule, "no rule gives a pass; remove this key"));
    }
    Ok(Pin {
        incident: Incident { attempt, agent: form.agent.clone(), files: form.files.clone() },
        verdict,
        rule: form.rule.as_ref().map(|rule| one(RuleField::Id, rule)).transpose()?,
        why: one(RuleField::Why, &form.why)?,
    })
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    for scope in PolicyScope::BOTH {
        let [old, new] = [old, new].map(|policy| policy.pins(scope));
        for (from, to, is_added) in [(new, old, true), (old, new, false)] {
            for pin in from.iter().filter(|pin| !pin.follows_from(to)) {
                let verb = if is_added { "adds" } else { "removes or weakens" };
                changes.add(is_added, format!("{verb} the pin that {pin}"));
            }
        }
    }
}

impl Pin {
    /// Whether it holds wherever all of `pins` do.
    pub fn follows_from(&self, pins: &[Self]) -> bool {
        pins.iter().any(|other| {
            other.incident == self.incident
                && self.is_met_by(other.verdict)
                && (self.rule.is_none() || self.rule == other.rule)
        })
    }

    pub(crate) fn is_met_by(&self, verdict: Verdict) -> bool {
        match self.verdict {
            Verdict::Pass => verdict == Verdict::Pass,
            least => verdict >= least,
        }
    }
}

impl PinnedCall {
    pub(crate) fn call(&self) -> Call {
        match self.clone() {
            Self::Command(command) => shell_call(&command),
            Self::Tool { server, name } => Call {
                tool: format!("mcp__{server}__{name}"),
                cwd: MemoryFacts::PROJECT.into(),
                tool_input: ToolInput::Mcp { server, name, arguments: serde_json::json!({}) },
            },
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.incident.attempt {
            PinnedCall::Command(command) => write!(formatter, "`{command}`")?,
            tool => write!(formatter, "`{}`", tool.call().tool)?,
        }
        if let Some(agent) = &self.incident.agent {
            write!(formatter, " by `{agent}`")?;
        }
        write!(formatter, " gets {}", self.verdict)?;
        self.rule.iter().try_for_each(|rule| write!(formatter, " from `{rule}`"))
    }
}

impl Policy {
    pub fn pins(&self, scope: PolicyScope) -> &[Pin] {
        &self.layer(scope).sections.pin
    }

    /// How many `stops` and `passes` its rules carry.
    pub fn example_count(&self) -> usize {
        let lists = [RuleField::Stops, RuleField::Passes];
        self.rules().flat_map(|(_, rule)| lists.map(|it| rule.patterns(it).count())).sum()
    }
}
