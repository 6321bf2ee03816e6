//! Refusing settings that would switch the hook off in the middle of a session.

use std::path::Path;

use vetogate_authority::{Log, LogStatus};
use vetogate_effects::{Act, Action, Call};
use vetogate_hosts::{ConfigChange, Reply};

use super::{Hook, HookError};
use crate::message::safe_line;
use crate::{DiskFacts, Purpose, rule};

impl Hook<'_> {
    /// The refusal, if loading the file at `path` would switch the hook off in a guarded session.
    pub(super) fn refuse_config_change(
        &self,
        cwd: &Path,
        path: &Path,
    ) -> Result<Option<Reply>, HookError> {
        let facts = DiskFacts::new(self.system, None);
        let change = ConfigChange { path, cwd, home: &self.system.home, facts: &facts };
        let loss = self.host.protocol().hook_loss.and_then(|hook_loss| hook_loss(&change));
        let Some(how) = loss else { return Ok(None) };
        let call =
            Call { tool: "ConfigChange".to_owned(), cwd: cwd.to_owned(), action: Action::Inert };
        let evaluation = rule(&call, self.start().as_deref(), &facts, Purpose::Guard)?;
        if evaluation.accepted.is_none() {
            return Ok(None);
        }
        let mut entry = self.entry(format!("{}: {}", call.tool, path.display()), LogStatus::Denied);
        entry.reason = format!("This {how}.");
        (entry.rule, entry.project) = (Some(Act::HookOff.id().to_owned()), evaluation.project);
        // The change is refused whether or not that can be logged.
        let _ = Log::new(self.system).append(&entry);
        Ok(Some(Reply::block(&format!(
            "Vetogate [{}]: {}\nWhy: No later call would be judged, so this session keeps its old settings.\nNext: Restore the file, or the next session will obey it. A person removes the hook with `vetogate uninstall`.",
            Act::HookOff.id(),
            safe_line(&format!("The change to {} {how}.", path.display())),
        ))))
    }
}
