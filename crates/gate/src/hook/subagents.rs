//! Keeps the session's crew up to date, and holds back subagents that are over a limit.

use std::path::Path;

use vetogate_effects::{Action, Call, Launch, word};
use vetogate_hosts::{Answer, Host, ToolUse};
use vetogate_policy::sections::fanout::LIMIT_RULE;
use vetogate_policy::{Policy, Verdict};
use vetogate_sys::{Lock, files};

use super::judged::JudgedCall;
use super::{Hook, HookError};
use crate::agents::State;
use crate::message::stop_message;
use crate::{Evaluation, Purpose, Session, rule};

/// What Claude Code calls an agent that a workflow starts.
const WORKFLOW_AGENT: &str = "workflow-subagent";
/// The tools with which one agent's words reach another that is already there.
const MESSAGES: [&str; 6] =
    ["SendMessage", "CronCreate", "ScheduleWakeup", "send_message", "send_input", "followup_task"];
const GIVE_UP: &str =
    "Make no more calls. Report that Vetogate's limit on subagents held you back.";

impl Hook<'_> {
    pub(super) fn turn_to_start(&self, tool: &ToolUse<'_>) -> Result<Option<Lock>, HookError> {
        let starts = launch_of(tool).is_some() && self.guards_anything();
        Ok(self.session.as_ref().filter(|_| starts).map(|it| it.turn_to_start()).transpose()?)
    }

    /// No host lets a hook stop an agent that a workflow starts, so each of its calls is refused.
    pub(super) fn hold_back(&self, tool: &ToolUse<'_>) -> Result<Option<Answer>, HookError> {
        let speaker = &self.identity.speaker;
        let may_be_held = |session: &Session| {
            (speaker.name.as_deref() == Some(WORKFLOW_AGENT) && self.guards_anything())
                || session.has_held_back()
        };
        if speaker.id.is_none() || !self.session.as_ref().is_some_and(may_be_held) {
            return Ok(None);
        }
        let facts = &self.facts();
        let evaluation = self.over_limit(&tool.client_cwd)?;
        Ok(evaluation
            .map(|evaluation| JudgedCall { hook: self, tool, facts, evaluation }.refuse(GIVE_UP)))
    }

    /// Lets in a subagent that was started without a call, or else says why not.
    fn over_limit(&self, cwd: &Path) -> Result<Option<Evaluation>, HookError> {
        let Some(session) = &self.session else { return Ok(None) };
        let _turn = session.turn_to_start()?;
        let held = session.change_agents(|agents| agents.held_with(&self.identity))?;
        let Some(models) = held else { return Ok(None) };
        let mut models = self.identity.speaker.model.clone().map_or(models, |it| vec![it]);
        models.extend(models.is_empty().then(word::unknown));
        for model in models {
            let launch = Launch::Subagent { name: None, model: Some(model), background: true };
            let call = Call {
                tool: "Agent".to_owned(),
                cwd: cwd.to_owned(),
                action: Action::StartAgent(launch),
            };
            let mut evaluation =
                rule(&call, self.start().as_deref(), &self.facts(), Purpose::Guard)?;
            evaluation.judgement.findings.retain(|finding| finding.rule == LIMIT_RULE);
            if !evaluation.judgement.findings.is_empty() {
                session.note_held_back()?;
                return Ok(Some(evaluation));
            }
        }
        session.change_agents(|agents| agents.let_in(&self.identity))?;
        Ok(None)
    }

    /// Notes a subagent's start, and returns what it should know of its limits and its mark.
    pub(super) fn welcome(&self, cwd: &Path) -> Result<Option<String>, HookError> {
        let Some(session) = &self.session else { return Ok(None) };
        let news = session.change_agents(|agents| {
            agents.announce(&self.identity);
            agents.news_for(&self.identity)
        })?;
        Ok(self
            .over_limit(cwd)?
            .map(|evaluation| stop_message(&evaluation, Some(GIVE_UP)))
            .or(news))
    }

    pub(super) fn subagent_stop(&self) {
        if let Some(session) = self.session.as_ref().filter(|it| it.has_agents()) {
            // To fail here would make the subagent go on. Its starter's call returns the mark too.
            let _ = session.change_agents(|agents| agents.dismiss(&self.identity));
        }
    }

    /// Notes that a subagent has returned. Returns the news of a mark, where no earlier event could
    /// carry it.
    pub(super) fn after_subagent(&self, tool: &ToolUse<'_>) -> Option<String> {
        let launch = launch_of(tool);
        let is_due = launch.is_some() || !self.host.takes_feedback_before_tool();
        let session = self.session.as_ref().filter(|it| is_due && it.has_agents())?;
        let news = session.change_agents(|agents| {
            match launch {
                Some(Launch::Subagent { background, .. }) if !background || tool.failed => {
                    agents.returned(&start_key(tool), tool.failed);
                }
                Some(workflow @ Launch::Workflow(_)) if !tool.failed => {
                    agents.workflow_began(
                        &start_key(tool),
                        workflow.size(&self.facts(), &tool.call.cwd),
                    );
                }
                _ => {}
            }
            // The answer to a failure has another form.
            (!tool.failed).then(|| agents.news_for(&self.identity))?
        });
        news.ok()?
    }
}

impl JudgedCall<'_> {
    /// Marks a caller that looks at a marked subagent's work, and judges its call again as such.
    pub(super) fn inherit_taint(self) -> Result<Self, HookError> {
        let has_tier = self.evaluation.accepted.as_ref().is_some_and(Policy::has_private_tier);
        let Some(session) = self.hook.session.as_ref().filter(|it| has_tier && it.has_agents())
        else {
            return Ok(self);
        };
        match session.change_agents(|agents| {
            agents.inherit_taint(&self.hook.identity, self.tool.input.get())
        })? {
            true => Self::judge(self.hook, self.tool, self.facts),
            false => Ok(self),
        }
    }

    /// Notes what a call that may yet run means for the crew. Returns the news of a mark.
    pub(super) fn note_agents(&self) -> Result<Option<String>, HookError> {
        let (hook, judgement, call) = (self.hook, &self.evaluation.judgement, &self.tool.call);
        let (Some(policy), false) = (&self.evaluation.accepted, self.is_denied()) else {
            return Ok(None);
        };
        let (read, identity) = (&judgement.reads_private, &hook.identity);
        let Some(session) = &hook.session else {
            return read.as_ref().map_or(Ok(None), |_| Err(HookError::NoSession));
        };
        let launch = launch_of(self.tool);
        let is_watched =
            policy.has_private_tier() && (identity.speaker.id.is_some() || session.has_agents());
        if read.is_none() && launch.is_none() && !is_watched {
            return Ok(None);
        }
        let named = launch.map(|it| it.models(self.facts, &call.cwd)).unwrap_or_default();
        let models =
            named.into_iter().filter_map(|it| it.or(identity.speaker.model.clone())).collect();
        let state = match judgement.verdict() {
            Verdict::Pass if hook.host == Host::Gemini => State::Running,
            Verdict::Pass => State::Expected,
            _ => State::Asked,
        };
        Ok(session.change_agents(|agents| {
            agents.enter(identity);
            read.iter().for_each(|file| agents.mark(identity, file));
            if MESSAGES.iter().any(|name| call.tool.ends_with(name)) {
                agents.spread(identity);
            }
            match launch {
                Some(Launch::Subagent { name, .. }) => {
                    agents.expect(identity, start_key(self.tool), name.clone(), models, state)
                }
                Some(Launch::Workflow(_)) => {
                    agents.expect_workflow(identity, start_key(self.tool), models, state)
                }
                None => {}
            }
            let can_tell =
                judgement.verdict() == Verdict::Pass && hook.host.takes_feedback_before_tool();
            can_tell.then(|| agents.news_for(identity))?
        })?)
    }
}

fn launch_of<'t>(tool: &'t ToolUse<'_>) -> Option<&'t Launch> {
    if let Action::StartAgent(launch) = &tool.call.action { Some(launch) } else { None }
}

/// Gemini CLI gives calls no id.
fn start_key(tool: &ToolUse<'_>) -> String {
    tool.id.clone().unwrap_or_else(|| files::name_for(tool.input.get()))
}
