//! How a project's policy files differ from an earlier version, in rules and in past verdicts.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use vetogate_authority::{AcceptTarget, Acceptance, Sources, changes_between};
use vetogate_policy::{PolicyChanges, PolicyScope};
use vetogate_sys::System;
use vetogate_verify::{GitRepo, sources_in};

use crate::past::CallSelection;
use crate::verdict_changes::{self, VerdictChanges};

#[derive(Serialize)]
pub struct PolicyDiff {
    version: u32,
    pub against: String,
    #[serde(flatten)]
    pub changes: PolicyChanges,
    /// `None` if past calls were left out, or the files are the same.
    pub past: Option<VerdictChanges>,
}

impl PolicyDiff {
    /// Compares with a git revision, or without one, with the accepted copy.
    pub fn of(
        system: &System,
        root: &Path,
        revision: Option<String>,
        calls: Option<&CallSelection>,
    ) -> Result<Self> {
        let (against, before, after, changes) = match revision {
            Some(revision) => {
                let after = Sources::read(system, Some(root))?;
                after.compile(system, Some(root))?;
                let files = at_revision(system, root, &revision)?.files(PolicyScope::Project);
                let before = after.with(PolicyScope::Project, &files);
                let changes = changes_between(system, &before, &after)?;
                (revision, before, after, changes)
            }
            None => {
                let found = Acceptance::prepare(system, AcceptTarget::Project(root))?;
                let against = if found.has_copy() { "the accepted copy" } else { "the defaults" };
                (against.to_owned(), found.base.sources, found.sources, found.changes)
            }
        };
        let calls = calls.filter(|_| before != after);
        let past =
            calls.map(|calls| verdict_changes::between(system, calls, root, [&before, &after]));
        Ok(Self { version: 1, against, changes, past: past.transpose()? })
    }
}

fn at_revision(system: &System, root: &Path, revision: &str) -> Result<Sources> {
    let (repo, folder) = GitRepo::holding(system, root)?;
    sources_in(&repo, &repo.tree(&repo.commit(revision)?)?, &folder)
}
