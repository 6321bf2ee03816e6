//! Starting other agents: how many, and with which rights.

use vetogate_effects::{Effect, EffectKind, Launch, OperationKind, Run, ToolInput, word};

use crate::hit::Hit;
use crate::judge::Judge;
use crate::manifests::HeldManifest;
use crate::sections::agent::{DEFAULT, ESCAPE};
use crate::sections::fanout::{FanoutLimit, LIMIT, MODEL};
use crate::{BuiltIn, PolicyScope};

impl Judge<'_> {
    pub(super) fn fan_out(&mut self) {
        let ToolInput::StartAgent(launch) = &self.call.tool_input else { return };
        let named = launch.models(self.facts, &self.call.cwd);
        if self.policy.requires_model() && named.contains(&None) {
            let what = match launch {
                Launch::Subagent { .. } => "starts a subagent without naming its model",
                Launch::Workflow(_) => {
                    "runs a workflow that is not seen to name a model for each agent"
                }
            };
            let is_users = self.policy.layer(PolicyScope::User).sections.fanout.require_model;
            self.refuse_start(MODEL, what.to_owned(), is_users);
        }
        let inherited = self.facts.session.caller().model;
        let models: Vec<_> = named.into_iter().filter_map(|it| it.or(inherited.clone())).collect();
        let (subagents, size) = (self.facts.subagents(), launch.size(self.facts, &self.call.cwd));
        let is_expensive = |models: &[String]| models.iter().any(|it| self.policy.is_expensive(it));
        let reached = FanoutLimit::ALL
            .into_iter()
            .filter(|limit| !limit.only_expensive || is_expensive(&models))
            .find_map(|limit| {
                let counted = subagents.iter().filter(|it| {
                    (it.is_running || !limit.at_once)
                        && (!limit.only_expensive || is_expensive(&it.models))
                });
                let (count, most) = (counted.count(), self.policy.most_subagents(limit)?);
                // A workflow's agents need not all run at once.
                let total = count.saturating_add(if limit.at_once { 1 } else { size });
                let users = limit.set_in(&self.policy.layer(PolicyScope::User).sections.fanout);
                (total > most)
                    .then(|| (limit.passed(total, most), users.is_some_and(|most| total > most)))
            });
        if let Some((what, is_users)) = reached {
            self.refuse_start(LIMIT, what, is_users);
        }
    }

    /// A project's exception does not lift what the user's file says.
    fn refuse_start(&mut self, rule: BuiltIn, what: String, is_users: bool) {
        let hit = Hit { scope: is_users.then_some(PolicyScope::User), ..Hit::built_in(rule, what) };
        self.report(hit, &self.subject(None), "subagents".to_owned());
    }

    /// A subagent is held to its starter's manifests. A separate client or sandbox would not be.
    pub(super) fn confine_start(&mut self, effect: &Effect) {
        let what = match &effect.kind {
            EffectKind::Run(run) if is_sandbox(run) => self.takes_name(run),
            EffectKind::Operation(operation)
                if operation.kind == OperationKind::StartAgent
                    && !matches!(self.call.tool_input, ToolInput::StartAgent(_)) =>
            {
                self.leaves_behind()
                    .or_else(|| self.runs_of(effect).find_map(|run| self.takes_name(run)))
            }
            _ => None,
        };
        if let Some(what) = what {
            let scope =
                self.limits.held.iter().map(|held| held.scope).find(|it| *it == PolicyScope::User);
            self.object_to(Hit { scope, ..Hit::built_in(ESCAPE, what) }, Some(effect));
        }
    }

    /// The restriction on the caller, if any, that a separate session would escape.
    fn leaves_behind(&self) -> Option<String> {
        if let Some(source) = self.limits.knows_private() {
            return Some(format!(
                "starts an agent that would be free to publish, after the private file {source} was read"
            ));
        }
        let named = self.limits.held.iter().find(|held| held.manifest.name != DEFAULT)?;
        Some(format!("starts an agent that the manifest `{}` would not hold", named.manifest.name))
    }

    fn takes_name(&self, run: &Run) -> Option<String> {
        let own = || run.words.iter().take_while(|word| *word != "--");
        let next = own().skip(1).map(Some).chain([None]);
        let mut names =
            own().zip(next).filter_map(|(word, next)| match word.strip_prefix("--agent")? {
                "" => next.map(String::as_str),
                rest => rest.strip_prefix('='),
            });
        let gains = |name: &&str| {
            let keeps = |held: &HeldManifest<'_>| {
                let is_same = self.policy.manifest(held.scope, Some(name)) == Some(held.manifest);
                is_same || held.manifest.starts.iter().any(|it| it == name)
            };
            // Another session's taint would not be passed back to this one.
            !word::is_known(name)
                || self.policy.reads_private(Some(name))
                || !self.limits.held.iter().all(keeps)
        };
        names
            .find(gains)
            .map(|name| format!("takes the name of the agent `{}`", word::display(name)))
    }
}

fn is_sandbox(run: &Run) -> bool {
    matches!(run.words.as_slice(), [program, rest @ ..]
        if program == "vetogate" && rest.iter().find(|word| !word.starts_with('-')).is_some_and(|it| it == "run"))
}
