//! The start of a session or a subagent. Nothing here may fail or block.

use std::path::Path;

use vetogate_authority::{Registry, project_at};
use vetogate_hosts::{Answer, EventKind};

use super::Hook;
use crate::{plans, queued};

impl Hook<'_> {
    pub(super) fn session_start(&self, cwd: &Path) -> Answer {
        if !self.guards_anything() {
            return Answer::Silence;
        }
        self.remember_start(cwd);
        self.begin_watching(cwd);
        if let Some((session, name)) =
            self.session.as_ref().zip(self.identity.speaker.name.as_deref())
        {
            // A call that starts a subagent names its starter too, so little rests on this.
            let _ = session.change_agents(|agents| agents.set_lead(name));
        }
        let parts = [
            self.briefing(cwd),
            plans::briefing(self.system, cwd),
            queued::briefing(self.system, cwd),
        ];
        let text = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        if text.is_empty() {
            Answer::Silence
        } else {
            Answer::Context { event: EventKind::SessionStart, text }
        }
    }

    pub(super) fn subagent_start(&self, cwd: &Path) -> Answer {
        if !self.guards_anything() {
            return Answer::Silence;
        }
        // What cannot be noted now is noted, or refused, at the subagent's first call.
        let parts = [self.briefing(cwd), self.welcome(cwd).ok().flatten()];
        parts.into_iter().flatten().reduce(|all, part| all + "\n" + &part).map_or(
            Answer::Silence,
            |text| Answer::Context { event: EventKind::SubagentStart, text },
        )
    }

    pub(super) fn guards_anything(&self) -> bool {
        Registry::load(self.system).is_ok_and(|it| it.everywhere || !it.projects.is_empty())
    }

    /// Tells an agent its bounds, so that it need not find them by being refused.
    fn briefing(&self, cwd: &Path) -> Option<String> {
        let project = project_at(self.system, self.start().as_deref().unwrap_or(cwd)).ok()??;
        project.policy.briefing(self.identity.name())
    }
}
