//! The decisions folder as git has it: in the project's repository, or in one of its own.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use vetogate_authority::decisions::{Records, SIGNATURE};
use vetogate_sys::System;

use crate::git::Repo;
use crate::landing::Landing;
use crate::tree::{Tree, folder_at};

pub struct Shelf {
    /// `None` if the folder is in the repository under test.
    pub own: Option<Apart>,
    /// From the top of its repository.
    pub folder: String,
    pub decisions: Records,
}

/// A separate repository of decisions. It has no branch under test, so each file is compared
/// with its own first version.
pub struct Apart {
    pub repo: Repo,
    /// Each file of the folder as it was first committed, including those that are gone.
    pub first: Tree,
    pub present: Tree,
}

impl Shelf {
    /// `path` is the folder that the policy of the project at `root` names. `given` overrides it.
    pub fn open(
        system: &System,
        landing: &Landing,
        root: &str,
        path: &str,
        given: Option<&Path>,
    ) -> Result<Self> {
        let on_disk = landing.repo.top.join(root).join(path);
        let within =
            folder_at(root, path).filter(|_| given.is_none() && !on_disk.join(".git").exists());
        let (own, folder) = match within {
            Some(folder) => (None, folder),
            None => {
                let folder = given.unwrap_or(&on_disk);
                let (repo, folder) = Repo::holding(system, folder).with_context(|| {
                    format!("decisions are kept in {path}: clone them there, or use --decisions")
                })?;
                (Some(Apart::read(repo, &folder)?), folder)
            }
        };
        let shelf = Self { own, folder, decisions: Records::default() };
        let (repo, before, after) = shelf.sides(landing);
        // The base's signature files win, so a branch cannot edit or delete a revocation.
        let signatures = before.below(&shelf.folder).filter(|(name, _)| name.ends_with(SIGNATURE));
        let all = after.below(&shelf.folder).chain(signatures);
        let all: BTreeMap<_, _> = all.filter(|(name, _)| is_read(name)).collect();
        let files = repo.contents(all.into_iter().map(|(name, entry)| (name.to_owned(), entry)))?;
        Ok(Self { decisions: Records::read(files), ..shelf })
    }

    /// Its repository, what was there before, and what is there with the branch.
    pub fn sides<'a>(&'a self, landing: &'a Landing) -> (&'a Repo, &'a Tree, &'a Tree) {
        match &self.own {
            Some(Apart { repo, first, present }) => (repo, first, present),
            None => (&landing.repo, &landing.base, &landing.merged),
        }
    }
}

fn is_read(name: &str) -> bool {
    !name.contains('/') && (name.ends_with(SIGNATURE) || name.ends_with(".md"))
}

impl Apart {
    fn read(repo: Repo, folder: &str) -> Result<Self> {
        let Ok(head) = repo.commit("HEAD") else {
            return Ok(Self { repo, first: Tree::default(), present: Tree::default() });
        };
        Ok(Self { first: repo.first_versions(&head, folder)?, present: repo.tree(&head)?, repo })
    }
}
