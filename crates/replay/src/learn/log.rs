//! Learning from all that the log holds about one project.

use std::path::Path;

use anyhow::Result;
use vetogate_authority::{AcceptTarget, Acceptance, Log};
use vetogate_gate::CallFacts;
use vetogate_policy::Policy;
use vetogate_requests::proposals;
use vetogate_sys::System;

use super::Lessons;
use super::approvals::ApprovalCounts;
use super::reasons::{Reasons, usual_place};

/// `into` names the authority file for the reasons that no rule can check.
pub fn from_log(
    system: &System,
    policy: &Policy,
    root: &Path,
    into: Option<&str>,
) -> Result<Lessons> {
    let (mut reasons, mut answers) = (Reasons::default(), ApprovalCounts::default());
    let facts = CallFacts::new(system, None);
    for logged in Log::new(system).entries()? {
        let logged = logged?;
        if logged.entry.project.as_deref() == Some(root) {
            reasons.note(&logged);
            answers.note(&logged, root, &facts)?;
        }
    }
    let accepted = Acceptance::unchanged(system, AcceptTarget::Project(root))?.sources.project;
    let into = into.map(|it| proposals::name_in_project(root, it)).transpose()?;
    let into = into.or_else(|| usual_place(policy));
    let mut drafts = reasons.drafts(root, &accepted.unwrap_or_default(), into.as_deref());
    let approved = answers.lessons(policy, system.now());
    drafts.extend(approved.drafts);
    Ok(Lessons { drafts, ..approved })
}
