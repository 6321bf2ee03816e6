//! How an ask reaches a person. Every ask is settled here, and nowhere else.

use vetogate_hosts::ToolUse;

use super::Hook;
use crate::Ruling;

pub enum Resolution {
    /// The host asks the person at its own prompt.
    Prompt,
    /// The call is denied, with this way out.
    Refuse(String),
}

impl Hook<'_> {
    pub(super) fn resolve_ask(&self, tool: &ToolUse<'_>, ruling: &Ruling) -> Resolution {
        let obstacle = if ruling.judgement.needs_signature() {
            "A yes at a prompt does not serve for this, only a signature".to_owned()
        } else if self.host.prompt_reaches_person(&self.places.home, &tool.client_cwd) {
            return Resolution::Prompt;
        } else {
            format!(
                "This needs a person's yes, and no prompt of {} is sure to reach one here",
                self.host.title()
            )
        };
        Resolution::Refuse(format!(
            "{obstacle}, so it is denied. Do not try another route: tell the person what you need, and let them do it."
        ))
    }
}
