//! Asking ahead of time about a command, with the very request that the hook would make.

use std::path::Path;

use serde_json::json;
use vetogate_authority::Charter;
use vetogate_effects::{Action, Call};
use vetogate_policy::Verdict;
use vetogate_sign::Shown;
use vetogate_sys::Places;

use super::ProposalError;
use super::queued::LATER;
use crate::evidence::Evidence;
use crate::message::stop_message;
use crate::{DiskFacts, Purpose, rule};

/// The request to run `command` in `folder` through the host's shell tool, which is named `tool`.
/// `charter` becomes that of the project that decides, if that is another.
pub fn request_to_run(
    places: &Places,
    charter: &mut Charter,
    tool: &str,
    folder: &Path,
    command: &str,
) -> Result<Shown, ProposalError> {
    let action = Action::Shell { command: command.to_owned(), unhooked_input: false };
    let call = Call { tool: tool.to_owned(), cwd: folder.to_owned(), action };
    let facts = DiskFacts::new(places, None);
    let ruling = rule(&call, Some(folder), &facts, Purpose::Guard)?;
    if ruling.judgement.verdict() == Verdict::Deny {
        return Err(ProposalError::Denied(stop_message(&ruling, None)));
    }
    if let Some(objector) = ruling.objectors.last()
        && let Some(theirs) = Charter::load(places, &objector.id, objector.root.as_deref())?
    {
        *charter = theirs;
    }
    let evidence = Evidence { call: &call, ruling: &ruling, facts: &facts };
    let mut shown = evidence.shown(&charter.name, "", json!({ "command": command }));
    shown.person = shown.quorum.independent.then(|| charter.person(places)).flatten();
    if shown.consequence.is_empty() {
        shown.consequence = "runs a command that no rule stops".to_owned();
    }
    shown.consequence += LATER;
    Ok(shown)
}
