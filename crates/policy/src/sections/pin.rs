//! `pin`: incidents whose verdict must not change.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use vetogate_effects::{Action, Call, Caller, MemoryFacts, Program, analyse};

use crate::examples::{imagined, shell_call};
use crate::file::error::Mistake;
use crate::file::form::Text;
use crate::file::patterns::one;
use crate::policy::Layer;
use crate::table::Field;
use crate::{BuiltIn, Changes, Context, Policy, Scope, Verdict, judge};

pub(crate) const RULES: &[BuiltIn] = &[];

pub(crate) type Form = Vec<PinForm>;

/// A call that once went wrong, and the verdict that it must get from now on.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "pin"))]
#[serde(deny_unknown_fields)]
pub(crate) struct PinForm {
    /// The whole shell command.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    command: Option<Text>,
    /// In place of a command, an MCP tool: `mcp__SERVER__TOOL`.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    tool: Option<Text>,
    /// "ask" or "deny" for at least that verdict, or "pass" for a false alarm.
    #[cfg_attr(test, schemars(with = "String", regex(pattern = "^(pass|ask|deny)$")))]
    verdict: Spanned<Verdict>,
    /// The rule that must give the verdict. Any, if left out.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    rule: Option<Text>,
    /// The agent that makes the call.
    agent: Option<String>,
    /// The text of each file that the call depends on, by its path from the project's root.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// What happened.
    #[cfg_attr(test, schemars(with = "String"))]
    why: Text,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    incident: Incident,
    verdict: Verdict,
    rule: Option<String>,
    why: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Incident {
    attempt: Attempt,
    agent: Option<String>,
    files: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
enum Attempt {
    Command(String),
    Tool { server: String, name: String },
}

pub type Section = Vec<Pin>;

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    form.iter().map(pin).collect()
}

fn pin(form: &PinForm) -> Result<Pin, Mistake> {
    let verdict = *form.verdict.get_ref();
    let attempt = match (&form.command, &form.tool) {
        (Some(command), None) => Attempt::Command(one(Field::Stops, command)?),
        (None, Some(tool)) => {
            let parts = tool.get_ref().strip_prefix("mcp__").and_then(|it| it.split_once("__"));
            let (server, name) =
                parts.ok_or_else(|| Mistake::at(tool, "write it as `mcp__SERVER__TOOL`"))?;
            Attempt::Tool { server: server.to_owned(), name: name.to_owned() }
        }
        _ => return Err(Mistake::at(&form.verdict, "a pin takes either `command` or `tool`")),
    };
    if let Some(rule) = form.rule.as_ref().filter(|_| verdict == Verdict::Pass) {
        return Err(Mistake::at(rule, "no rule gives a pass; remove this key"));
    }
    Ok(Pin {
        incident: Incident { attempt, agent: form.agent.clone(), files: form.files.clone() },
        verdict,
        rule: form.rule.as_ref().map(|rule| one(Field::Id, rule)).transpose()?,
        why: one(Field::Why, &form.why)?,
    })
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut Changes) {
    for scope in Scope::BOTH {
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

    fn is_met_by(&self, verdict: Verdict) -> bool {
        match self.verdict {
            Verdict::Pass => verdict == Verdict::Pass,
            least => verdict >= least,
        }
    }

    /// A sentence, if the policy breaks it. The call is made in an imaginary project that holds
    /// only the pin's files, so the outcome is the same on every machine.
    pub fn failure(&self, policy: &Policy, programs: &[Program], now: Timestamp) -> Option<String> {
        let Incident { attempt, agent, files } = &self.incident;
        let facts = MemoryFacts::default();
        let facts = facts.called_by(Caller { name: agent.clone(), ..Caller::default() });
        let facts = files.iter().fold(facts, |facts, (path, text)| facts.file(path, text));
        let (call, signer_enrolled) = (attempt.call(), policy.signers().next().is_some());
        let effects = analyse(&call, &facts, programs);
        let judgement = imagined(&facts, |context| {
            judge(&call, &effects, policy, &Context { now, signer_enrolled, ..*context })
        });
        let findings = judgement.findings.iter();
        let counted = findings.filter(|it| self.rule.as_ref().is_none_or(|rule| *rule == it.rule));
        let verdict = counted.map(|finding| finding.verdict).max().unwrap_or(Verdict::Pass);
        let why = &self.why;
        (!self.is_met_by(verdict))
            .then(|| format!("it is pinned that {self}, and it gets {verdict} (\"{why}\")"))
    }
}

impl Attempt {
    fn call(&self) -> Call {
        match self.clone() {
            Self::Command(command) => shell_call(&command),
            Self::Tool { server, name } => Call {
                tool: format!("mcp__{server}__{name}"),
                cwd: MemoryFacts::PROJECT.into(),
                action: Action::Mcp { server, name, arguments: serde_json::json!({}) },
            },
        }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.incident.attempt {
            Attempt::Command(command) => write!(formatter, "`{command}`")?,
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
    pub fn pins(&self, scope: Scope) -> &[Pin] {
        &self.layer(scope).sections.pin
    }

    /// How many `stops` and `passes` its rules carry.
    pub fn example_count(&self) -> usize {
        let lists = [Field::Stops, Field::Passes];
        self.rules().flat_map(|(_, rule)| lists.map(|it| rule.patterns(it).count())).sum()
    }
}
