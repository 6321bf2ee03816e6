//! A record is committed to git with the whole signed statement, so it also publishes every other
//! decision in that statement.

use vetogate_sign::{Approval, Cover, Decision, Outcome};

use crate::{Error, Result};

/// Refuses a batch in which a record would publish the answers or feedback of another decision.
pub fn check_together(decisions: &[Decision]) -> Result<()> {
    for record in decisions.iter().filter(|it| is_recorded(it)) {
        let is_private = |other: &&Decision| {
            !(is_recorded(other) && other.project == record.project)
                && (has_free_text(&other.outcome)
                    || other.reason.is_some() && other.reason != record.reason)
        };
        if let Some(other) = decisions.iter().find(is_private) {
            let why = format!(
                "decide it on its own, or the record of the {} would publish your answer",
                record.kind
            );
            return Err(Error::Unsuitable { number: other.request.unwrap_or_default(), why });
        }
    }
    Ok(())
}

fn is_recorded(decision: &Decision) -> bool {
    decision.kind.rules().is_recorded
        && matches!(decision.outcome, Outcome::Approved(_) | Outcome::Revoked(_))
}

fn has_free_text(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Approved(Approval::Grant(grant)) => {
            grant.arguments.is_some() || matches!(grant.covers, Cover::Scopes(_))
        }
        Outcome::Approved(Approval::Answers(_)) => true,
        Outcome::Killed { scopes, .. } => !scopes.is_empty(),
        _ => false,
    }
}
