//! Reading one checkout.

use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use vetogate_sys::{Checkout, GitError, System, files};

use super::command::Repository;
use super::form::{Target, Worktree};
use super::index::{Listing, read_index, read_listing};
use super::stamps;
use crate::error::Result;
use crate::objects::{BlobId, Objects};
use crate::stamp::Moment;

/// A checkout during a snapshot. It knows which files git can give back.
pub struct OpenWorktree<'a> {
    system: &'a System,
    deadline: Instant,
    pub worktree: Worktree,
    /// Git has done something here since the last snapshot.
    pub has_changed: bool,
    listing: OnceLock<Listing>,
}

impl<'a> OpenWorktree<'a> {
    pub fn open(
        (system, objects): (&'a System, &Objects),
        checkout: &Checkout,
        earlier: Option<&Worktree>,
        (began, deadline): (Moment, Instant),
    ) -> Result<Self> {
        let Checkout { root, shared_folder, .. } = checkout.clone();
        let git_folder: PathBuf = checkout.own_file("").components().collect();
        let refs_fingerprint = stamps::of_refs(&git_folder, &shared_folder, began);
        let index_fingerprint = stamps::of_index(&git_folder, began);
        let same_refs = earlier.filter(|it| {
            it.git_folder == git_folder
                && refs_fingerprint.is_some()
                && it.refs_fingerprint == refs_fingerprint
        });
        if let Some(same) = same_refs
            .filter(|it| index_fingerprint.is_some() && it.index_fingerprint == index_fingerprint)
        {
            let (worktree, listing) = (same.clone(), OnceLock::new());
            return Ok(Self { system, deadline, worktree, has_changed: false, listing });
        }
        let git = Repository { system, git_folder: &git_folder, folder: &root, deadline };
        let (head, commit) = match same_refs {
            Some(same) => (same.head.clone(), same.commit.clone()),
            None => read_head(git)?,
        };
        let listing = read_listing(git, commit.as_deref())?;
        let index = objects.put(&read_index(git, commit.as_deref(), &listing)?)?;
        let worktree = Worktree {
            root,
            git_folder,
            shared_folder,
            refs_fingerprint,
            index_fingerprint,
            head,
            commit,
            index,
            files: Vec::new(),
        };
        Ok(Self { system, deadline, worktree, has_changed: true, listing: listing.into() })
    }

    /// If git fails nothing counts as committed, which only makes the snapshot hold more.
    fn listing(&self) -> &Listing {
        let git = Repository::bare(self.system, &self.worktree.git_folder, self.deadline);
        self.listing
            .get_or_init(|| read_listing(git, self.worktree.commit.as_deref()).unwrap_or_default())
    }

    /// The file's contents in the checked-out commit.
    pub fn blob_at(&self, path: &Path) -> Option<BlobId> {
        let name = path.strip_prefix(&self.worktree.root).ok()?;
        hex::FromHex::from_hex(&self.listing().get(name.as_os_str())?.object).ok()
    }

    pub fn has_files_in(&self, folder: &Path) -> bool {
        let Ok(name) = folder.strip_prefix(&self.worktree.root) else { return false };
        let start = name.join("").into_os_string();
        let mut later = self.listing().range((Bound::Included(start), Bound::Unbounded));
        later.next().is_some_and(|(first, _)| Path::new(first).starts_with(name))
    }
}

fn read_head(
    git: Repository<'_>,
) -> std::result::Result<(Option<Target>, Option<String>), GitError> {
    let commit = git.lines(&["rev-parse", "--quiet", "--verify", "HEAD"], "")?.pop();
    let branch = git.lines(&["symbolic-ref", "--quiet", "HEAD"], "")?.pop();
    Ok((branch.map(Target::Symbolic).or(commit.clone().map(Target::Object)), commit))
}

/// The tops of the worktrees that were added to the repository with this git folder.
pub fn linked_worktrees(shared_folder: &Path) -> Vec<PathBuf> {
    let top = |own: PathBuf| {
        let pointer = files::read_text(&own.join("gitdir"), 8192).ok()?;
        let checkout = Checkout::at(&own.join(pointer.trim_end()).parent()?.canonicalize().ok()?)?;
        (checkout.shared_folder == shared_folder).then_some(checkout.root)
    };
    let folders = files::children(&shared_folder.join("worktrees")).unwrap_or_default();
    folders.into_iter().filter_map(top).collect()
}
