//! The versions of a project's policy, each signed by a signer of the one before.

mod folder;
mod link;
mod version;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_sign::Quorum;
use vetogate_sys::{Digest, FileError, files};

use super::signers::trust;
pub(super) use folder::folders_at;
pub use folder::{CHAIN_FOLDER, PROJECT_FILE, chain_folders};
pub use link::{ChainLink, publish};
pub use version::{Files, PolicyVersion};

/// The versions that this machine trusts, oldest first. It only grows at its end, so
/// restoring an older version of the files does not bring that policy back.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PolicyChain(Vec<ChainLink>);

impl PolicyChain {
    /// Trust on first use: starts at the latest first version in `found`, and follows signatures.
    pub fn as_found(found: &[ChainLink]) -> Option<Self> {
        let begins = |link: &&ChainLink| {
            link.version.restarts_trust || parents(link, found).next().is_none()
        };
        Some(Self::from(found.iter().rfind(begins)?, found))
    }

    /// From the last version that the key with this fingerprint signed. To be listed in a version
    /// is not enough, since anyone can list a public key.
    pub fn anchored(found: &[ChainLink], fingerprint: &str) -> Option<Self> {
        let is_signed = |link: &&ChainLink| {
            let listing = parents(link, found).chain([*link]).filter_map(|it| it.version.policy());
            listing.into_iter().any(|policy| {
                let mut trust = trust(&link.version.project, policy.signers());
                trust.signers.retain(|signer| signer.key.fingerprint() == fingerprint);
                link.verified_by(&trust, &Quorum::ONE).is_some()
            })
        };
        Some(Self::from(found.iter().rfind(is_signed)?, found))
    }

    fn from(start: &ChainLink, found: &[ChainLink]) -> Self {
        let chain = Self::ending_in(start, found);
        chain.advanced(found).unwrap_or(chain)
    }

    fn ending_in(last: &ChainLink, links: &[ChainLink]) -> Self {
        let mut wanted = ancestors(last, links);
        wanted.remove(&last.digest);
        let before = links.iter().filter(|link| wanted.remove(&link.digest));
        Self(before.chain([last]).cloned().collect())
    }

    pub fn links(&self) -> &[ChainLink] {
        &self.0
    }

    pub fn head(&self) -> Option<&ChainLink> {
        self.0.last()
    }

    pub fn has(&self, link: &ChainLink) -> bool {
        self.0.iter().any(|known| known.digest == link.digest)
    }

    /// The chain with a version that the caller has verified, and the forks that it joins.
    pub fn with(&self, link: &ChainLink, found: &[ChainLink]) -> Self {
        Self::ending_in(link, &self.vouched(found))
    }

    /// The chain as far as signed successors lead. It stops at a fork that no version joins.
    pub fn advanced(&self, found: &[ChainLink]) -> Option<Self> {
        let (head, links) = (self.head()?.digest, self.vouched(found));
        let lines = tips(&links).map(|tip| ancestors(tip, &links));
        let lines: Vec<_> = lines.filter(|line| line.contains(&head)).collect();
        let is_ahead = |link: &&ChainLink| {
            lines.iter().all(|line| line.contains(&link.digest))
                && ancestors(link, &links).contains(&head)
        };
        let last = links.iter().rfind(is_ahead).filter(|last| last.digest != head)?;
        Some(Self::ending_in(last, &links))
    }

    /// The versions that the next one has to follow: more than one after a fork.
    pub fn tips(&self, found: &[ChainLink]) -> Vec<ChainLink> {
        tips(&self.vouched(found)).cloned().collect()
    }

    /// The versions in `found` that no trusted signer vouches for.
    pub fn strangers<'a>(&self, found: &'a [ChainLink]) -> Vec<&'a ChainLink> {
        let vouched = Self(self.vouched(found));
        found.iter().filter(|link| !vouched.has(link)).collect()
    }

    /// Its own links, and those of `found` that are signed for each of them that they follow.
    fn vouched(&self, found: &[ChainLink]) -> Vec<ChainLink> {
        let mut known = self.clone();
        for link in found {
            let before: Vec<_> = parents(link, &known.0).collect();
            let is_signed = || before.iter().all(|parent| link.succeeds(parent).is_some());
            if !known.has(link) && !before.is_empty() && is_signed() {
                known.0.push(link.clone());
            }
        }
        known.0.sort_by_key(|link| link.version.number);
        known.0
    }

    /// Writes the links that the project lacks, from the first that names a signer of its own.
    /// They all go where the last says. Returns whether there were any.
    pub fn publish(&self, root: &Path) -> Result<bool, FileError> {
        let Some(head) = self.head() else { return Ok(false) };
        let named = head.folder();
        let folder = folder::absolute(root, &named);
        let found = Self(ChainLink::in_folders(std::slice::from_ref(&folder)));
        let shared = self.0.iter().skip_while(|link| !link.lists_signers());
        let lacking: Vec<_> = shared.filter(|link| !found.has(link)).collect();
        let (base, within) = match named.is_absolute() || named.starts_with("..") {
            true if !lacking.is_empty() => {
                let id = format!("{}\n", head.version.project);
                files::publish_text(root, &root.join(PROJECT_FILE), &id)?;
                (files::resolved(&folder), PathBuf::new())
            }
            _ => (root.to_owned(), named),
        };
        lacking.iter().try_for_each(|link| publish(&base, &within.join(link.file_name()), link))?;
        Ok(!lacking.is_empty())
    }
}

fn parents<'a>(link: &'a ChainLink, links: &'a [ChainLink]) -> impl Iterator<Item = &'a ChainLink> {
    links.iter().filter(|other| link.version.follows.contains(&other.digest))
}

fn tips(links: &[ChainLink]) -> impl Iterator<Item = &ChainLink> {
    let followed: HashSet<_> = links.iter().flat_map(|link| &link.version.follows).collect();
    links.iter().filter(move |link| !followed.contains(&link.digest))
}

/// The link and all that it follows, among `links` in the order of their numbers.
fn ancestors(link: &ChainLink, links: &[ChainLink]) -> HashSet<Digest> {
    let mut line = HashSet::from([link.digest]);
    for other in links.iter().chain([link]).rev() {
        if line.contains(&other.digest) {
            line.extend(&other.version.follows);
        }
    }
    line
}
