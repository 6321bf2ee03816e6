//! Refusing settings that would switch the hook off in the middle of a session.

use std::path::Path;

use vetogate_authority::{Log, LogStatus};
use vetogate_effects::{Call, Inquiry, OperationKind, ToolInput, Unknown};
use vetogate_gate::message::safe_line;
use vetogate_gate::{CallFacts, Caller, GateError, Purpose, evaluate};
use vetogate_hosts::{ConfigChange, Host, Reply};

/// The refusal, if loading the file at `path` would switch the hook off in a guarded session.
pub fn refusal(
    host: Host,
    caller: &Caller<'_>,
    cwd: &Path,
    path: &Path,
) -> Result<Option<Reply>, GateError> {
    let facts = CallFacts::new(caller.system, None);
    let inquiry = Inquiry::new(&facts);
    let change = ConfigChange { path, cwd, home: &caller.system.home, facts: &inquiry };
    let how = host.protocol().hook_loss.and_then(|loss| loss(&change));
    let Some(how) = how.or_else(|| inquiry.take_unknowns().first().map(Unknown::says)) else {
        return Ok(None);
    };
    let call =
        Call { tool: "ConfigChange".to_owned(), cwd: cwd.to_owned(), tool_input: ToolInput::Inert };
    let evaluation = evaluate(&call, caller.start().as_deref(), &facts, Purpose::Check)?;
    if evaluation.accepted.is_none() {
        return Ok(None);
    }
    let mut entry = caller.entry(format!("{}: {}", call.tool, path.display()), LogStatus::Denied);
    entry.reason = format!("This {how}.");
    (entry.rule, entry.project) =
        (Some(OperationKind::HookOff.id().to_owned()), evaluation.project);
    // The change is refused whether or not that can be logged.
    let _ = Log::new(caller.system).append(&entry);
    Ok(Some(Reply::block(&format!(
        "Vetogate [{}]: {}\nWhy: No later call would be judged, so this session keeps its old settings.\nNext: Restore the file, or the next session will obey it. A person removes the hook with `vetogate uninstall`.",
        OperationKind::HookOff.id(),
        safe_line(&format!("The change to {} {how}.", path.display())),
    ))))
}
