//! Subagents start and end.

use std::path::Path;

use vetogate_effects::{Inquiry, Launch};
use vetogate_hosts::ToolUse;

use crate::admission::{GIVE_UP, over_limit};
use crate::agents::launch_of;
use crate::call_names::start_key;
use crate::message::stop_message;
use crate::{Caller, GateError};

impl Caller<'_> {
    pub fn subagent_start(&self, cwd: &Path) -> Option<String> {
        self.is_anything_guarded().then_some(())?;
        // What cannot be noted now is noted, or refused, at the subagent's first call.
        let parts = [self.bounds(cwd), self.announce(cwd).ok().flatten()];
        parts.into_iter().flatten().reduce(|all, part| all + "\n" + &part)
    }

    /// Notes a subagent's start, and returns what it should know of its limits and its taint.
    fn announce(&self, cwd: &Path) -> Result<Option<String>, GateError> {
        let Some(session) = &self.session else { return Ok(None) };
        let news = session.change_agents(self.system, |agents| {
            agents.announce(&self.identity);
            agents.news_for(&self.identity)
        })?;
        Ok(over_limit(self, cwd)?.map(|it| stop_message(&it, Some(GIVE_UP))).or(news))
    }

    pub fn subagent_stop(&self) {
        if let Some(session) = self.session.as_ref().filter(|it| it.has_agents()) {
            // To fail here would make the subagent go on. The end of the call that started it
            // passes its taint up too.
            let _ = session.change_agents(self.system, |agents| agents.dismiss(&self.identity));
        }
    }

    /// Notes that a subagent has returned. Returns the news of a taint, where no earlier event
    /// could carry it.
    pub(super) fn after_subagent(&self, tool: &ToolUse<'_>) -> Option<String> {
        let launch = launch_of(&tool.call);
        let is_due = launch.is_some() || !self.client.takes_feedback_before_tool();
        let session = self.session.as_ref().filter(|it| is_due && it.has_agents())?;
        let news = session.change_agents(self.system, |agents| {
            match launch {
                Some(Launch::Subagent { background, .. }) if !background || tool.failed => {
                    agents.returned(&start_key(tool), tool.failed);
                }
                Some(workflow @ Launch::Workflow(_)) if !tool.failed => {
                    agents.workflow_began(
                        &start_key(tool),
                        workflow.size(&Inquiry::new(&self.facts()), &tool.call.cwd),
                    );
                }
                _ => {}
            }
            // The answer to a failure cannot carry a message.
            (!tool.failed).then(|| agents.news_for(&self.identity))?
        });
        news.ok()?
    }
}
