//! A session starts.

use std::path::Path;

use vetogate_authority::project_at;

use super::plan_briefing;
use crate::{Caller, queued};

impl Caller<'_> {
    pub fn session_start(&self, cwd: &Path) -> Option<String> {
        self.is_anything_guarded().then_some(())?;
        self.remember_start(cwd);
        self.save_at_start(cwd);
        self.begin_watching(cwd);
        if let Some((session, name)) =
            self.session.as_ref().zip(self.identity.speaker.name.as_deref())
        {
            // A call that starts a subagent names its starter too, so a failure here does no harm.
            let _ = session.change_agents(self.system, |agents| agents.set_lead(name));
        }
        let parts = [
            self.bounds(cwd),
            plan_briefing::briefing(self.system, cwd),
            queued::briefing(self.system, cwd),
        ];
        parts.into_iter().flatten().reduce(|all, part| all + "\n\n" + &part)
    }

    /// Tells an agent its bounds, so that it need not find them by being refused.
    pub(super) fn bounds(&self, cwd: &Path) -> Option<String> {
        let project = project_at(self.system, self.start().as_deref().unwrap_or(cwd)).ok()??;
        project.policy.briefing(self.identity.name())
    }
}
