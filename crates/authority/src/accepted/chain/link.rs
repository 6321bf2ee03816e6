//! A version with its signatures, as a file among the project's decisions.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_policy::PolicyScope;
use vetogate_sign::{Proof, Quorum, Trust, Verified};
use vetogate_sys::{Digest, FileError, files};
use vetogate_text::plain;

use super::PolicyVersion;
use super::folder::{CHAIN_FOLDER, folder_for, folders_at};
use crate::accepted::signers::{policy_quorum, trust};

const MOST_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct ChainLink {
    pub version: PolicyVersion,
    pub digest: Digest,
    text: String,
    proof: Option<Proof>,
}

/// The text is kept as lines, which read well in a diff and which no checkout can convert.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: vetogate_sys::Version,
    lines: Vec<String>,
    proof: Option<Proof>,
}

impl TryFrom<Stored> for ChainLink {
    type Error = toml::de::Error;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        Self::new(stored.lines.join("\n"), stored.proof)
    }
}

impl From<ChainLink> for Stored {
    fn from(ChainLink { text, proof, .. }: ChainLink) -> Self {
        let lines = text.split('\n').map(str::to_owned).collect();
        Self { version: vetogate_sys::Version, lines, proof }
    }
}

impl ChainLink {
    pub fn new(text: String, proof: Option<Proof>) -> Result<Self, toml::de::Error> {
        Ok(Self { version: PolicyVersion::parse(&text)?, digest: Digest::of(&text), text, proof })
    }

    pub fn signed(self, proof: Proof) -> Self {
        Self { proof: Some(proof), ..self }
    }

    pub fn is_accepted_by(&self, verified: &Verified) -> bool {
        verified.accepts_policy(&self.text, self.version.follows.first().copied())
    }

    pub fn proof(&self) -> Option<&Proof> {
        self.proof.as_ref()
    }

    pub fn lists_signers(&self) -> bool {
        self.version.policy().is_some_and(|policy| policy.signers().next().is_some())
    }

    pub(super) fn verified_by(&self, trust: &Trust, quorum: &Quorum) -> Option<Verified> {
        let verified = trust.verify(self.proof.as_ref()?, quorum).ok()?;
        self.is_accepted_by(&verified).then_some(verified)
    }

    /// The signatures that make it a successor of `parent`, if it is one.
    pub fn succeeds(&self, parent: &Self) -> Option<Verified> {
        let (this, before) = (&self.version, &parent.version);
        let policy = before.policy()?;
        let trust = trust(&before.project, policy.signers());
        (this.project == before.project && this.number > before.number)
            .then(|| self.verified_by(&trust, &policy_quorum(&policy, &trust)))?
    }

    /// The folder in which this version keeps the chain, from the project's root.
    pub fn folder(&self) -> PathBuf {
        let policy = self.version.policy().unwrap_or_default();
        folder_for(&policy.decisions(), &self.version.project).unwrap_or(CHAIN_FOLDER.into())
    }

    pub(super) fn file_name(&self) -> String {
        format!("{:04}-{:.12}.json", self.version.number, self.digest.to_string())
    }

    /// From the project's root.
    pub fn path(&self) -> PathBuf {
        self.folder().join(self.file_name())
    }

    /// The links in a project, oldest first. Anyone can write there, so what is no link is skipped.
    pub fn found_in(root: &Path) -> Vec<Self> {
        Self::in_folders(&folders_at(root))
    }

    /// Fails if a link is of a later format, which [`ChainLink::found_in`] would pass over.
    pub fn refuse_later_format(root: &Path) -> Result<(), FileError> {
        for entry in folders_at(root).iter().flat_map(fs::read_dir).flatten().flatten() {
            let path = entry.path();
            let bytes = files::read(&path, MOST_BYTES).unwrap_or_default();
            files::refuse_later_format(&bytes).map_err(FileError::on("read", &path))?;
        }
        Ok(())
    }

    pub(super) fn in_folders(folders: &[PathBuf]) -> Vec<Self> {
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        Self::read(entries.filter_map(|entry| files::read(&entry.path(), MOST_BYTES).ok()))
    }

    /// The links among the contents of files, oldest first.
    pub fn read(contents: impl IntoIterator<Item = Vec<u8>>) -> Vec<Self> {
        let read = |bytes| {
            let link: Self = serde_json::from_str(&plain(String::from_utf8(bytes).ok()?)).ok()?;
            (link.version.owner == PolicyScope::Project).then_some(link)
        };
        let mut links: Vec<_> = contents.into_iter().filter_map(read).collect();
        links.sort_by_key(|link| (link.version.number, *link.digest.as_bytes()));
        // A chain that has moved is in two folders.
        links.dedup_by_key(|link| {
            (link.digest, link.proof.as_ref().map(|it| serde_json::json!(it)))
        });
        links
    }
}

/// Writes a file that is meant to be committed.
pub fn publish(root: &Path, name: &Path, value: &impl Serialize) -> Result<(), FileError> {
    let path = root.join(name);
    let text = serde_json::to_string_pretty(value).map_err(FileError::on("write", &path))?;
    files::publish_text(root, &path, &(text + "\n"))
}
