//! Holds back the subagents that are over a limit.

use std::path::Path;

use vetogate_effects::{Call, Launch, ToolInput, word};
use vetogate_hosts::ToolUse;
use vetogate_policy::sections::fanout::LIMIT_RULE;
use vetogate_sys::Lock;

use crate::agents::launch_of;
use crate::{Caller, Evaluation, GateError, Purpose, Session, evaluate};

pub const GIVE_UP: &str =
    "Make no more calls. Report that Vetogate's limit on subagents held you back.";

/// Locks the count of subagents until the new one is recorded, if the call starts one.
pub fn lock_for(caller: &Caller<'_>, tool: &ToolUse<'_>) -> Result<Option<Lock>, GateError> {
    let starts = launch_of(&tool.call).is_some() && caller.is_anything_guarded();
    Ok(caller.session.as_ref().filter(|_| starts).map(Session::lock_subagents).transpose()?)
}

/// No client lets a hook stop an agent that a workflow starts, so each of its calls is refused.
pub fn hold_back(caller: &Caller<'_>, tool: &ToolUse<'_>) -> Result<Option<Evaluation>, GateError> {
    let speaker = &caller.identity.speaker;
    let may_be_held = |session: &Session| {
        let is_from_workflow =
            speaker.name.as_deref().is_some_and(|it| caller.client.is_workflow_agent(it));
        (is_from_workflow && caller.is_anything_guarded()) || session.has_held_back()
    };
    if speaker.id.is_none() || !caller.session.as_ref().is_some_and(may_be_held) {
        return Ok(None);
    }
    over_limit(caller, &tool.client_cwd)
}

/// Lets in a subagent that was started without a call, or else says why not.
pub fn over_limit(caller: &Caller<'_>, cwd: &Path) -> Result<Option<Evaluation>, GateError> {
    let (system, identity) = (caller.system, &caller.identity);
    let Some(session) = &caller.session else { return Ok(None) };
    let _counting = session.lock_subagents()?;
    let Some(models) = session.change_agents(system, |agents| agents.held_with(identity))? else {
        return Ok(None);
    };
    let mut models = identity.speaker.model.clone().map_or(models, |it| vec![it]);
    models.extend(models.is_empty().then(word::unknown));
    for model in models {
        let launch = Launch::Subagent { name: None, model: Some(model), background: true };
        let call = Call {
            tool: "Agent".to_owned(),
            cwd: cwd.to_owned(),
            tool_input: ToolInput::StartAgent(launch),
        };
        let mut evaluation =
            evaluate(&call, caller.start().as_deref(), &caller.facts(), Purpose::Check)?;
        evaluation.judgement.findings.retain(|finding| finding.rule == LIMIT_RULE);
        if !evaluation.judgement.findings.is_empty() {
            session.note_held_back()?;
            return Ok(Some(evaluation));
        }
    }
    session.change_agents(system, |agents| agents.let_in(identity))?;
    Ok(None)
}
