//! `produce`: slow or paid commands that run only on approved text.

use serde::Deserialize;
use vetogate_effects::{Operation, OperationKind, Run, word};

use super::ship::DEPLOY;
use crate::built_in::rules;
use crate::hit::Hit;
use crate::matching::{RuleSubject, command, scripts};
use crate::policy::Layer;
pub use crate::policy::sections::produce::Section;
use crate::syntax::error::Mistake;
use crate::syntax::patterns::list;
use crate::syntax::values::Patterns;
use crate::table::RuleField;
use crate::{Policy, PolicyChanges, PolicyScope};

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
    /// The paid services that production may send approved text to, such as `api.example.com`.
    hosts: Option<Patterns>,
}

pub(crate) fn compile(form: &Form, _layer: &Layer) -> Result<Section, Mistake> {
    let commands = list(RuleField::Command, form.commands.as_ref())?;
    let lines = list(RuleField::Why, form.commands.as_ref())?;
    let scripts = lines.iter().flat_map(|line| scripts::named_in(line)).collect();
    Ok(Section { commands, hosts: list(RuleField::Host, form.hosts.as_ref())?, scripts })
}

pub(crate) fn compare(old: &Policy, new: &Policy, changes: &mut PolicyChanges) {
    for scope in PolicyScope::BOTH {
        let [old, new] = [old, new].map(|policy| &policy.layer(scope).sections.produce);
        for (from, to, verb) in [(new, old, "adds"), (old, new, "removes")] {
            for pattern in from.commands.iter().filter(|it| !to.commands.contains(it)) {
                let text = format!("{verb} the production command `{}`", command::display(pattern));
                changes.add(verb == "adds", text);
            }
            for host in from.hosts.iter().filter(|it| !to.hosts.contains(it)) {
                changes.add(verb == "removes", format!("{verb} {host} as a host for production"));
            }
        }
    }
}

fn is_behind_gate(subject: &RuleSubject<'_>) -> bool {
    let is_gate =
        |run: &Run| !run.by_path && run.operands.iter().take(2).eq(["vetogate", "produce"].iter());
    subject.commands(true).any(is_gate)
}

/// Whether this is production sending to a service that the policy names for it. A project cannot
/// open a host that the user's own preset closes.
pub(crate) fn is_expected(
    policy: &Policy,
    operation: &Operation,
    subject: &RuleSubject<'_>,
) -> bool {
    let is_closed = policy.layer(PolicyScope::User).sections.preset != Default::default();
    let scopes =
        PolicyScope::BOTH.into_iter().filter(|scope| *scope == PolicyScope::User || !is_closed);
    let mut hosts = scopes.flat_map(|scope| &policy.layer(scope).sections.produce.hosts);
    let host = operation.host.as_deref().filter(|host| word::is_known(host));
    matches!(operation.kind, OperationKind::Http | OperationKind::Upload)
        && hosts.any(|pattern| host.is_some_and(|it| word::fits(pattern, &it.to_lowercase())))
        && is_behind_gate(subject)
}

/// The policy file that lists this as a production command.
pub(crate) fn named_by(policy: &Policy, run: &Run) -> Option<PolicyScope> {
    PolicyScope::BOTH.into_iter().find(|&scope| {
        let patterns = &policy.layer(scope).sections.produce.commands;
        patterns.iter().any(|pattern| scripts::may_start(pattern, run))
    })
}

/// The objection to a command that goes round a gate, and the command as text.
pub(crate) fn objection(
    policy: &Policy,
    run: &Run,
    subject: &RuleSubject<'_>,
) -> Option<(Hit<'static>, String)> {
    let (rule, scope) = if policy.ship_targets().any(|target| target.is_deployed_by(run)) {
        (DEPLOY, None)
    } else {
        let scope = named_by(policy, run)?;
        (!is_behind_gate(subject)).then_some((UNAPPROVED, Some(scope)))?
    };
    let line = word::display(&run.words.join(" "));
    Some((Hit { scope, ..Hit::built_in(rule, format!("runs `{line}`")) }, line))
}
