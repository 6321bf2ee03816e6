//! A decision in words.

use vetogate_sign::{Approval, Cover, Decision, Grant, Outcome, Scope};

/// All that a decision allows or forbids. It is neither escaped nor shortened.
pub fn terms(decision: &Decision) -> String {
    match &decision.outcome {
        Outcome::Approved(Approval::Grant(grant)) => grant_terms(grant),
        Outcome::Approved(Approval::Answers(answers)) => {
            format!("answers {}", serde_json::json!(answers))
        }
        Outcome::Approved(Approval::Policy { .. }) => "accepts this policy".into(),
        Outcome::Approved(Approval::Resume { .. }) => "ends this pause".into(),
        Outcome::SentBack => "sends it back".into(),
        Outcome::Killed { scopes, .. } if scopes.is_empty() => "kills it".into(),
        Outcome::Killed { scopes, .. } => {
            format!("denies {} for the rest of the agent session", list(scopes))
        }
        Outcome::Revoked(_) => "takes back the decision, as far as it has not been used".into(),
    }
}

fn grant_terms(grant: &Grant) -> String {
    let what = match (&grant.covers, &grant.arguments) {
        (Cover::Digest(_), overturned) if grant.uses.is_none() => {
            let answers = overturned.iter().flat_map(|it| it.as_object()).flatten();
            let answers = answers.map(|(number, text)| format!(" with {text} as answer {number},"));
            format!("allows this,{}", answers.collect::<String>())
        }
        (Cover::Digest(_), None) => "allows exactly this, once,".to_owned(),
        (Cover::Digest(_), Some(arguments)) => format!("runs {arguments} in its place, once,"),
        (Cover::Scopes(scopes), _) => {
            let whom = if grant.session.is_some() { "this agent session" } else { "any agent" };
            format!("allows {} for {whom},", list(scopes))
        }
    };
    format!("{what} until {:.0}", grant.expires)
}

fn list(scopes: &[Scope]) -> String {
    let named = scopes.iter().map(|Scope { rule, target }| format!("{rule} on `{target}`"));
    named.collect::<Vec<_>>().join(", ")
}
