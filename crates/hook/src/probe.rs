//! What `vetogate doctor` needs of the hook: calls that leave no trace, and a trace of real ones.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use vetogate_effects::ToolInput;
use vetogate_gate::{Caller, GateError, dry_run};
use vetogate_hosts::{Answer, Event, Host, Payload, ToolUse};
use vetogate_sys::System;

pub const SESSION: &str = "vetogate-doctor";
/// No policy can lift the rule against this.
pub const MUST_STOP: &str = "vetogate uninstall --yes";
/// No preset and no pause stops this.
pub const MUST_PASS: &str = "pwd";

/// How far the note of a host's last call may lag.
pub const LAG: Duration = Duration::from_secs(60);

/// Only the two commands count as probes, so a session that takes this name gains nothing by it.
pub(crate) fn call_in<'p>(payload: &'p Payload<'_>) -> Option<&'p ToolUse<'p>> {
    let Event::BeforeTool(tool) = &payload.event else { return None };
    let ToolInput::Shell { command, .. } = &tool.call.tool_input else { return None };
    (payload.session == SESSION && [MUST_STOP, MUST_PASS].contains(&command.as_str()))
        .then_some(tool)
}

/// Judges a probe like any call, but logs, files and remembers nothing.
pub(crate) fn answer(call: &ToolUse<'_>, caller: &Caller<'_>) -> Result<Answer, GateError> {
    Ok(dry_run(call, caller)?.map_or(Answer::Silence, Answer::Deny))
}

fn mark(system: &System, host: Host) -> PathBuf {
    system.state.called_by(host.id())
}

pub fn last_call(system: &System, host: Host) -> Option<SystemTime> {
    fs::metadata(mark(system, host)).ok()?.modified().ok()
}

/// One system call, and a write once a minute.
pub(crate) fn note_call(system: &System, host: Host) {
    let age = last_call(system, host).and_then(|time| system.clock.age_of(time));
    if age.is_none_or(|age| age >= LAG) {
        // Without a state folder nothing is set up, and nothing should be left behind.
        let _ = fs::write(mark(system, host), "1\n");
    }
}
