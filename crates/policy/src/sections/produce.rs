//! `produce`: slow or paid commands that run only on approved text.

use serde::{Deserialize, Serialize};
use vetogate_effects::{Run, word};

use super::ship::DEPLOY;
use crate::built_in::rules;
use crate::file::error::Mistake;
use crate::file::form::Patterns;
use crate::file::patterns::list;
use crate::hit::Hit;
use crate::matching::{Subject, command, scripts};
use crate::policy::Layer;
use crate::table::Field;
use crate::{BuiltIn, Changes, Policy, Scope};

rules! {
    UNAPPROVED = "produce.unapproved", Deny,
        "runs a command that `[produce]` lists, other than through `vetogate produce`",
        "Production is slow or costs money, so it runs only on approved text.",
        "Get the text approved with `vetogate submit PATH --gate text`, then run \
         `vetogate produce PATH -- COMMAND`.";
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "produce"))]
#[serde(deny_unknown_fields)]
pub(crate) struct Form {
    /// The leading words of each command that an agent runs only through `vetogate produce`.
    commands: Option<Patterns>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    commands: Vec<String>,
    pub(crate) scripts: Vec<String>,
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    let commands = list(Field::Command, form.commands.as_ref())?;
    let lines = list(Field::Why, form.commands.as_ref())?;
    let scripts = lines.iter().flat_map(|line| scripts::named_in(line)).collect();
    Ok(Section { commands, scripts })
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut Changes) {
    for scope in Scope::BOTH {
        let [old, new] = [old, new].map(|policy| &policy.layer(scope).sections.produce.commands);
        for (from, to, verb) in [(new, old, "adds"), (old, new, "removes")] {
            for pattern in from.iter().filter(|pattern| !to.contains(pattern)) {
                let text = format!("{verb} the production command `{}`", command::display(pattern));
                changes.add(verb == "adds", text);
            }
        }
    }
}

/// The objection to a command that goes round a gate, and the command as text.
pub(crate) fn objection(
    policy: &Policy,
    run: &Run,
    subject: &Subject<'_>,
) -> Option<(Hit<'static>, String)> {
    let produces = |scope: &Scope| {
        let patterns = &policy.layer(*scope).sections.produce.commands;
        patterns.iter().any(|pattern| scripts::may_start(pattern, run))
    };
    let is_gate = |outer: &Run| {
        !outer.by_path && outer.operands.iter().take(2).eq(["vetogate", "produce"].iter())
    };
    let (rule, scope) = if policy.ship_targets().any(|target| target.is_deployed_by(run)) {
        (DEPLOY, None)
    } else {
        let scope = Scope::BOTH.into_iter().find(produces)?;
        (!subject.commands(true).any(is_gate)).then_some((UNAPPROVED, Some(scope)))?
    };
    let line = word::display(&run.words.join(" "));
    Some((Hit { scope, ..Hit::built_in(rule, format!("runs `{line}`")) }, line))
}
