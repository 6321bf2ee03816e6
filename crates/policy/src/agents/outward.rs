//! Blocks all outgoing data once the agent is tainted. A URL or a search query can carry text too.

use vetogate_effects::{Effect, EffectKind, OperationKind, ToolInput, is_local, word};
use vetogate_text::listed;

use crate::hit::Hit;
use crate::judge::Judge;
use crate::sections::agent::PRIVATE_LEAK;

/// The classes of operation that may reach other people or machines.
const OUTWARD: &str = "push send publish deploy cloud remote unreadable";
/// Host tools that change nothing, and still send their arguments elsewhere.
const QUERIES: &str = "WebSearch web_search google_web_search PushNotification";

impl Judge<'_> {
    pub(super) fn confine_outward(&mut self, effects: &[Effect]) {
        let Some(source) = self.limits.knows_private() else { return };
        let after = format!(", after the private file {source} was read");
        let mut sends: Vec<_> =
            effects.iter().filter_map(|it| Some((sent_by(it)?, Some(it)))).collect();
        let is_on_files = |it: &Effect| {
            matches!(
                it.kind,
                EffectKind::Read(_)
                    | EffectKind::Search(_)
                    | EffectKind::Write { .. }
                    | EffectKind::Delete { .. }
            )
        };
        let is_query = match self.call.tool_input {
            ToolInput::Mcp { .. } => !effects.iter().any(is_on_files),
            _ => listed(QUERIES, &self.call.tool),
        };
        if is_query && sends.is_empty() {
            sends.push((format!("hands its arguments to {}", self.call.tool), None));
        }
        for (what, effect) in sends {
            self.object_to(Hit::built_in(PRIVATE_LEAK, what + &after), effect);
        }
    }
}

fn sent_by(effect: &Effect) -> Option<String> {
    match &effect.kind {
        EffectKind::Fetch { host } if !is_local(host) => Some(format!("contacts {host}")),
        EffectKind::Operation(operation) => {
            let is_remote_store = operation.kind == OperationKind::Database
                && operation.host.as_deref().is_some_and(|it| !is_local(it));
            (listed(OUTWARD, operation.kind.class()) || is_remote_store)
                .then(|| word::display(&operation.says))
        }
        _ => None,
    }
}
