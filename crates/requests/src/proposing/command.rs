//! Asking now about a command, so that the agent can go on with other work.

use std::path::Path;

use vetogate_gate::queued::{note_queued, request_to_run};
use vetogate_hosts::Host;
use vetogate_sign::RequestBody;

use super::error::Result;
use crate::Filing;

impl Filing {
    /// The request for one later run of `command` in `folder`. It is not filed yet.
    pub fn command_to_run(
        &mut self,
        folder: &Path,
        command: &str,
        actor: &str,
        why: &str,
    ) -> Result<RequestBody> {
        // An approval is for one tool's call, so it has to name the tool that will run the command.
        let tool = Host::running_this().unwrap_or_default().protocol().tools.shell;
        let mut shown = request_to_run(&self.system, &mut self.project, tool, folder, command)?;
        actor.clone_into(&mut shown.actor);
        if !why.is_empty() {
            let why = Vec::from_iter(why.split_whitespace()).join(" ");
            shown.consequence += &format!(". The asker's reason: {why}");
        }
        note_queued(&self.system, &shown)?;
        Ok(shown)
    }
}
