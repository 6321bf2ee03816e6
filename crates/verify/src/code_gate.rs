//! The code gate: which of a branch's changes need a review, and whether they have had one.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use vetogate_authority::ProjectPolicy;
use vetogate_authority::decisions::{PlanRequirements, RecordStore, on_branch, title};
use vetogate_policy::Zone;
use vetogate_sign::Section;
use vetogate_sys::System;
use vetogate_text::counted;

use crate::{GitRepo, MergeCandidate, TreeChange, folder_at, review};

/// Far more than a person reads before signing.
const MAX_BYTES: usize = 4 << 20;

/// What an agent asks to have reviewed.
pub struct CodeSubmission<'a> {
    /// `BASE..HEAD`, a commit, or empty for `HEAD`.
    pub revisions: &'a str,
    /// `None` is the main branch, unless `revisions` names a base.
    pub base: Option<&'a str>,
    pub reason: Option<&'a str>,
}

/// The content of a request for a review.
pub struct UnsignedDiff {
    pub consequence: String,
    pub sections: Vec<Section>,
}

impl CodeSubmission<'_> {
    /// `None` if records in force sign for every change that needs a review.
    pub fn unsigned_diff(
        &self,
        system: &System,
        project: &ProjectPolicy,
        root: &Path,
    ) -> Result<Option<UnsignedDiff>> {
        let (policy, (base, head)) = (&project.policy, self.range(system, root)?);
        let candidate = MergeCandidate::of_branch(system, root, base, head)?;

        let records = folder_at("", policy.decisions().path);
        let is_code = |path: &str| records.as_ref().is_none_or(|folder| !path.starts_with(folder));
        let is_guarded = |path: &str| {
            policy.code_review(path).is_some()
                || policy.guarding_zone(path, system.now()) == Some(Zone::Red)
        };
        let mut changes = candidate.base.changes(&candidate.merged, &candidate.folder);
        changes.retain(|change| is_code(change.path));
        if changes.iter().any(|change| is_guarded(change.path)) {
            changes.retain(|change| is_guarded(change.path));
        }
        if head == "HEAD" {
            ensure_committed(&candidate, &changes, is_guarded)?;
        }
        ensure!(!changes.is_empty(), "nothing is to be reviewed: {head} changes nothing in {base}");

        let changes = candidate.repo.both_sides(&changes)?;
        let signed = RecordStore::of(system, policy, root).read()?;
        let requirements = PlanRequirements::of(policy, &project.name, system.now());
        let reviews = review::Reviews::among(&signed, &requirements);
        if changes.iter().all(|(change, sides)| reviews.of(change, sides).is_some()) {
            return Ok(None);
        }

        let section = |title: &str, text: &str| Section { title: title.into(), text: text.into() };
        let mut sections = vec![section(title::BRANCH, &candidate.branch)];
        sections.extend(self.reason.map(|reason| section("Why", reason)));
        sections.extend(review::sections(&changes));
        let size: usize = sections.iter().map(|section| section.text.len()).sum();
        ensure!(size <= MAX_BYTES, "the diff is larger than 4 MiB: submit it in smaller branches");
        let (files, place) = (counted(changes.len(), "file"), on_branch(&candidate.branch));
        let consequence = format!("merges the changes to {files} on {place}");
        Ok(Some(UnsignedDiff { consequence, sections }))
    }

    /// The base and the head.
    fn range(&self, system: &System, root: &Path) -> Result<(&str, &str)> {
        let ((repo, _), given) = (GitRepo::holding(system, root)?, self.revisions);
        let (base, head) =
            given.split_once("...").or(given.split_once("..")).unwrap_or(("", given));
        let base = match (base, self.base) {
            ("", Some(base)) => base,
            ("", None) => repo.trunk()?,
            (base, None) => base,
            (_, Some(_)) => bail!("give a range or --base, not both"),
        };
        Ok((base, if head.is_empty() { "HEAD" } else { head }))
    }
}

/// The signature covers commits, so it would not cover an edit that is committed afterwards.
fn ensure_committed(
    candidate: &MergeCandidate,
    changes: &[TreeChange<'_>],
    is_guarded: impl Fn(&str) -> bool,
) -> Result<()> {
    let uncommitted = candidate.repo.uncommitted()?;
    let mut inside = uncommitted.iter().filter_map(|path| path.strip_prefix(&candidate.folder));
    match inside.find(|path| is_guarded(path) || changes.iter().any(|it| it.path == *path)) {
        Some(path) => bail!("{path} has changes that are not committed: commit them first"),
        None => Ok(()),
    }
}
