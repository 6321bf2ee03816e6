//! What `vetogate doctor` needs of the hook: calls that leave no trace, and a trace of real ones.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use vetogate_effects::Action;
use vetogate_hosts::{Answer, Event, Host, Payload};
use vetogate_policy::Verdict;
use vetogate_sys::System;

use super::judged::JudgedCall;
use super::{Hook, HookError};
use crate::message::stop_message;

pub const SESSION: &str = "vetogate-doctor";
/// No policy can lift the rule against this.
pub const MUST_STOP: &str = "vetogate uninstall --yes";
/// No preset and no pause stops this.
pub const MUST_PASS: &str = "pwd";

/// How far the note of a host's last call may lag.
pub const LAG: Duration = Duration::from_secs(60);

/// Judges a probe like any call, but logs, files and remembers nothing. Only the two commands count
/// as probes, so a session that takes this name gains nothing by it.
pub(super) fn answer(
    host: Host,
    system: &System,
    payload: &Payload<'_>,
) -> Result<Option<Answer>, HookError> {
    let Event::BeforeTool(tool) = &payload.event else { return Ok(None) };
    let Action::Shell { command, .. } = &tool.call.action else { return Ok(None) };
    if payload.session != SESSION || ![MUST_STOP, MUST_PASS].contains(&command.as_str()) {
        return Ok(None);
    }
    let hook = Hook::new(host, system, "");
    let facts = hook.facts();
    let evaluation = JudgedCall::judge(&hook, tool, &facts)?.evaluation;
    Ok(Some(match evaluation.judgement.verdict() {
        Verdict::Pass => Answer::Silence,
        Verdict::Ask | Verdict::Deny => Answer::Deny(stop_message(&evaluation, None)),
    }))
}

fn mark(system: &System, host: Host) -> PathBuf {
    system.state.called_by(host.id())
}

pub fn last_call(system: &System, host: Host) -> Option<SystemTime> {
    fs::metadata(mark(system, host)).ok()?.modified().ok()
}

/// One system call, and a write once a minute.
pub(super) fn note_call(system: &System, host: Host) {
    if !last_call(system, host)
        .is_some_and(|time| system.clock.age_of(time).is_some_and(|age| age < LAG))
    {
        // Without a state folder nothing is set up, and nothing should be left behind.
        let _ = fs::write(mark(system, host), "1\n");
    }
}
