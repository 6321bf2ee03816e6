//! The approvals and kills that are in force, in words.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use vetogate_authority::{Grants, ProjectPolicy};
use vetogate_sign::{Approval, Cover, Decision, Grant, Outcome, Scope};

use crate::{Desk, Result};

#[derive(Debug, Clone, Serialize)]
pub struct LiveGrant {
    /// The request to revoke it by.
    pub request: Option<u64>,
    /// The project's title.
    pub project: String,
    /// What was asked.
    pub consequence: String,
    pub terms: String,
    pub signers: BTreeSet<String>,
    pub decision: Decision,
}

impl Desk {
    /// What is verified, and neither used up, revoked nor expired, on this machine.
    pub fn grants(&self) -> Result<Vec<LiveGrant>> {
        let mut live = Vec::new();
        // Two clones of a project hold the same grants.
        let mut seen = HashSet::new();
        for project in ProjectPolicy::all(&self.system)? {
            let lasts = |claim: &Decision, _| claim.outcome != Outcome::SentBack;
            let held = Grants::new(&self.system).held(&project.trust(), lasts)?;
            let new = held.into_iter().filter(|it| seen.insert(it.verified.decision().id));
            live.extend(new.map(|held| LiveGrant {
                request: held.verified.decision().request,
                project: project.title(),
                terms: terms(held.verified.decision()),
                signers: held.verified.signers().clone(),
                decision: held.verified.decision().clone(),
                consequence: held.consequence,
            }));
        }
        Ok(live)
    }
}

/// All that a decision gives or bars, unescaped and uncut.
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
