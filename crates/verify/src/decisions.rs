//! The decisions folder as git has it: in the project's repository, or in one of its own.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use vetogate_authority::decisions::{Records, SIGNATURE};
use vetogate_sys::System;

use crate::candidate::MergeCandidate;
use crate::git::GitRepo;
use crate::tree::{GitTree, folder_at};

pub struct CommittedDecisions {
    /// `None` if the folder is in the repository under test.
    pub own: Option<SeparateRepo>,
    /// From the top of its repository.
    pub folder: String,
    pub records: Records,
}

/// A separate repository of decisions. It has no branch under test, so each file is compared
/// with its own first version.
pub struct SeparateRepo {
    pub repo: GitRepo,
    /// Each file of the folder as it was first committed, including those that are gone.
    pub first: GitTree,
    pub present: GitTree,
}

impl CommittedDecisions {
    /// `path` is the folder that the policy of the project at `root` names. `given` overrides it.
    pub fn open(
        system: &System,
        candidate: &MergeCandidate,
        root: &str,
        path: &str,
        given: Option<&Path>,
    ) -> Result<Self> {
        let on_disk = candidate.repo.top.join(root).join(path);
        let within =
            folder_at(root, path).filter(|_| given.is_none() && !on_disk.join(".git").exists());
        let (own, folder) = match within {
            Some(folder) => (None, folder),
            None => {
                let folder = given.unwrap_or(&on_disk);
                let (repo, folder) = GitRepo::holding(system, folder).with_context(|| {
                    format!("decisions are kept in {path}: clone them there, or use --decisions")
                })?;
                (Some(SeparateRepo::read(repo, &folder)?), folder)
            }
        };
        let decisions = Self { own, folder, records: Records::default() };
        let (repo, before, after) = decisions.sides(candidate);
        // The base's signature files win, so a branch cannot edit or delete a revocation.
        let signatures =
            before.below(&decisions.folder).filter(|(name, _)| name.ends_with(SIGNATURE));
        let all = after.below(&decisions.folder).chain(signatures);
        let all: BTreeMap<_, _> = all.filter(|(name, _)| is_read(name)).collect();
        let files = repo.contents(all.into_iter().map(|(name, entry)| (name.to_owned(), entry)))?;
        Ok(Self { records: Records::read(files), ..decisions })
    }

    /// Its repository, what was there before, and what is there with the branch.
    pub fn sides<'a>(
        &'a self,
        candidate: &'a MergeCandidate,
    ) -> (&'a GitRepo, &'a GitTree, &'a GitTree) {
        match &self.own {
            Some(SeparateRepo { repo, first, present }) => (repo, first, present),
            None => (&candidate.repo, &candidate.base, &candidate.merged),
        }
    }
}

fn is_read(name: &str) -> bool {
    !name.contains('/') && (name.ends_with(SIGNATURE) || name.ends_with(".md"))
}

impl SeparateRepo {
    fn read(repo: GitRepo, folder: &str) -> Result<Self> {
        let Ok(head) = repo.commit("HEAD") else {
            return Ok(Self { repo, first: GitTree::default(), present: GitTree::default() });
        };
        Ok(Self { first: repo.first_versions(&head, folder)?, present: repo.tree(&head)?, repo })
    }
}
