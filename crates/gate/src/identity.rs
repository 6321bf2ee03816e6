//! Which agent a payload comes from.

use vetogate_effects::CallingAgent;
use vetogate_hosts::Speaker;

/// No part of it is taken from the environment or from a tool's arguments, which an agent can set.
#[derive(Debug, Clone, Default)]
pub struct Identity {
    pub speaker: Speaker,
    /// The name in the hook's own arguments.
    pub confined_as: Option<String>,
}

impl Identity {
    pub fn name(&self) -> Option<&str> {
        let own = self.confined_as.as_deref().filter(|_| self.speaker.id.is_none());
        self.speaker.name.as_deref().or(own)
    }

    pub(crate) fn caller(&self) -> CallingAgent {
        CallingAgent {
            name: self.name().map(str::to_owned),
            model: self.speaker.model.clone(),
            confined_as: self.confined_as.clone(),
            ..CallingAgent::default()
        }
    }
}
