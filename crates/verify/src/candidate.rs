//! The two trees that are compared: the base, and the base with the branch merged in.

use std::path::Path;

use anyhow::Result;
use vetogate_authority::decisions::DETACHED;
use vetogate_authority::plans::branch_at;
use vetogate_sys::{POLICY_FILE, System, files};

use crate::git::GitRepo;
use crate::tree::GitTree;

/// Only the two ends count, so a rebase or a squash makes no difference, nor does the length of
/// the branch.
pub struct MergeCandidate {
    pub repo: GitRepo,
    /// The folder that the command runs in, from the top.
    pub folder: String,
    pub base: GitTree,
    pub merged: GitTree,
    pub branch: String,
    /// The commit under test. `None` for what is staged.
    pub head: Option<String>,
    /// The other side of a merge that is about to be committed.
    pub incoming: Option<GitTree>,
}

impl MergeCandidate {
    pub fn of_branch(system: &System, here: &Path, base: &str, head: &str) -> Result<Self> {
        let (repo, folder) = GitRepo::holding(system, here)?;
        let branch = match head {
            "HEAD" => branch_at(system, &repo.top),
            named => repo.branch_named(named).unwrap_or_else(|| DETACHED.to_owned()),
        };
        let (base, head) = (repo.commit(base)?, repo.commit(head)?);
        let (base, merged) = (repo.tree(&base)?, repo.merged(&base, &head)?);
        Ok(Self { repo, folder, base, merged, branch, head: Some(head), incoming: None })
    }

    pub fn of_index(system: &System, here: &Path) -> Result<Self> {
        let (repo, folder) = GitRepo::holding(system, here)?;
        let merged = repo.tree(&repo.text(&["write-tree"])?)?;
        let [head, other] = ["HEAD", "MERGE_HEAD"].map(|name| repo.commit(name).ok());
        let other = other.or_else(|| squashed(&repo));
        let incoming = head.as_ref().zip(other).map(|(head, other)| repo.merged(head, &other));
        // A first commit has nothing before it that anybody could have signed for.
        let base = head.map_or_else(|| Ok(merged.clone()), |head| repo.tree(&head))?;
        let (branch, incoming) = (branch_at(system, &repo.top), incoming.transpose()?);
        Ok(Self { repo, folder, base, merged, branch, head: None, incoming })
    }

    /// The project that holds the folder in the base, or else the outermost ones below it. With
    /// none, the defaults apply to the whole repository.
    pub fn projects(&self) -> Vec<&str> {
        let roots = self.base.0.keys().filter_map(|path| path.strip_suffix(POLICY_FILE));
        let roots: Vec<_> = roots.filter(|root| root.is_empty() || root.ends_with('/')).collect();
        let holding = roots.iter().filter(|root| self.folder.starts_with(**root));
        if let Some(nearest) = holding.max_by_key(|root| root.len()) {
            return vec![*nearest];
        }
        let is_outermost = |root: &&str| !roots.iter().any(|it| it != root && root.starts_with(it));
        let below = roots.iter().copied().filter(|root| root.starts_with(&self.folder));
        let below: Vec<_> = below.filter(is_outermost).collect();
        if below.is_empty() { vec![""] } else { below }
    }
}

/// What `git merge --squash` has staged. Only its message says so, with the newest commit first.
fn squashed(repo: &GitRepo) -> Option<String> {
    let file = repo.text(&["rev-parse", "--git-path", "SQUASH_MSG"]).ok()?;
    let message = files::read(&repo.top.join(file), 4096).ok()?;
    let message = String::from_utf8_lossy(&message);
    let commit = message.lines().find_map(|line| line.strip_prefix("commit "))?;
    repo.commit(commit.split(' ').next()?).ok()
}
