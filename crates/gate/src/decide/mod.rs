//! From a tool call to its ruling. Every way in ends here, whichever client it comes from.

mod approved;
mod ask;
mod exit;
mod judged;
mod pause;
mod ruling;

use vetogate_hosts::ToolUse;
use vetogate_policy::Verdict;

use self::judged::JudgedCall;
pub use self::ruling::Ruling;
use crate::admission::{self, GIVE_UP};
use crate::message::stop_message;
use crate::{Caller, GateError};

/// Judges a call, brings it to a person if need be, and records what it does if it may run.
pub fn decide(call: &ToolUse<'_>, caller: &Caller<'_>) -> Result<Ruling, GateError> {
    if !call.client_cwd.is_dir() {
        return Err(GateError::NoDirectory(call.client_cwd.clone()));
    }
    let facts = &caller.facts();
    if let Some(evaluation) = admission::hold_back(caller, call)? {
        return Ok(JudgedCall { caller, tool: call, facts, evaluation }.refuse(GIVE_UP));
    }
    let counting = admission::lock_for(caller, call)?;
    let judged = JudgedCall::judge(caller, call, facts)?;
    match judged.verdict() {
        Verdict::Pass => judged.pass(),
        Verdict::Deny => Ok(judged.deny()),
        Verdict::Ask => {
            // The answer may take a person minutes.
            drop(counting);
            judged.ask()
        }
    }
}

/// Why a call would be stopped, if it would. Nothing is logged, filed or remembered, provided that
/// the caller has no session.
pub fn dry_run(call: &ToolUse<'_>, caller: &Caller<'_>) -> Result<Option<String>, GateError> {
    let facts = caller.facts();
    let judged = JudgedCall::judge(caller, call, &facts)?;
    Ok((judged.verdict() != Verdict::Pass).then(|| stop_message(&judged.evaluation, None)))
}
