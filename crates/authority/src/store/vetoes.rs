//! Kills, and refusals that the agent has yet to hear.
//!
//! Each was verified when it was taken in, and is not verified again: a no that stopped verifying,
//! through damage or because its signer left, would otherwise turn into a yes.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use vetogate_sign::{Decision, Verified};
use vetogate_sys::{Digest, FileError, Id, Merge, Mirrored, System, Version, digest};

/// A decision, and who made it about what. It is for showing, and opens nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decided {
    pub decision: Decision,
    pub signers: BTreeSet<String>,
    pub made: Timestamp,
    /// What was asked, in plain words.
    pub consequence: String,
}

impl Decided {
    pub(crate) fn of(verified: &Verified, consequence: &str) -> Self {
        Self {
            decision: verified.decision().clone(),
            signers: verified.signers().clone(),
            made: verified.made(),
            consequence: consequence.to_owned(),
        }
    }

    /// The signers' names, joined by commas.
    pub fn names(&self) -> String {
        Vec::from_iter(self.signers.iter().cloned()).join(", ")
    }
}

/// What a no is about.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Subject<'a> {
    /// The calls of an agent session, or those that come from none.
    Session(Option<&'a str>),
    /// One call, by the digest of its content.
    Call(Digest),
    /// A draft or release, by its path.
    Item(&'a str),
}

impl Subject<'_> {
    fn folder_name(self) -> String {
        digest(json!(self).to_string())
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct StoredVeto {
    version: Version,
    veto: Decided,
    /// Tells which copy is the damaged one.
    checksum: Digest,
}

impl Merge for StoredVeto {
    fn merge(self, other: Self) -> Self {
        if self.checksum == Digest::of_json(json!(self.veto)) { self } else { other }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Vetoes(Mirrored);

impl Vetoes {
    pub fn new(system: &System) -> Self {
        Self(system.state.vetoes())
    }

    /// Storing it again changes nothing.
    pub fn put(&self, subject: Subject<'_>, veto: Decided) -> Result<(), FileError> {
        let file = self.file(&veto.decision.project, subject, veto.decision.id);
        if let Ok(Some(StoredVeto { .. })) = file.load() {
            return Ok(());
        }
        file.store(&StoredVeto { version: Version, checksum: Digest::of_json(json!(veto)), veto })
    }

    pub fn remove(&self, project: &str, subject: Subject<'_>, id: Id) -> Result<(), FileError> {
        self.file(project, subject, id).remove()
    }

    /// Oldest first, revoked or not. Fails if both copies of one are damaged.
    pub fn about(&self, project: &str, subject: Subject<'_>) -> Result<Vec<Decided>, FileError> {
        read(self.folder(project, subject).children()?)
    }

    /// The same, whichever project keeps them.
    pub fn about_anywhere(&self, subject: Subject<'_>) -> Result<Vec<Decided>, FileError> {
        let mut files = Vec::new();
        for project in self.0.children()? {
            files.extend(project.join(subject.folder_name()).children()?);
        }
        read(files)
    }

    /// Tells whether a subject may have vetoes, with no further look at the disk. `None` if the
    /// project has none at all.
    pub fn subjects(
        &self,
        project: &str,
    ) -> Result<Option<impl Fn(Subject<'_>) -> bool>, FileError> {
        let folders = self.0.join(digest(project)).children()?;
        let names: BTreeSet<_> =
            folders.iter().filter_map(|it| it.path().file_name()).map(ToOwned::to_owned).collect();
        let has_any = !names.is_empty();
        Ok(has_any.then_some(move |it: Subject<'_>| names.contains(OsStr::new(&it.folder_name()))))
    }

    pub fn of_project(&self, project: &str) -> Result<Vec<Decided>, FileError> {
        read(self.files_of(project)?)
    }

    /// Those of which neither copy can be read.
    pub fn unreadable(&self, project: &str) -> Result<Vec<Mirrored>, FileError> {
        let mut files = self.files_of(project)?;
        files.retain(|file| file.load::<StoredVeto>().is_err_and(|it| !it.is_later_format()));
        Ok(files)
    }

    /// The files of the project's vetoes that have a missing or damaged copy.
    pub fn unsound(&self, project: &str) -> Result<Vec<Mirrored>, FileError> {
        let mut files = self.files_of(project)?;
        files.retain(|file| !file.is_sound::<StoredVeto>());
        Ok(files)
    }

    fn files_of(&self, project: &str) -> Result<Vec<Mirrored>, FileError> {
        let mut files = Vec::new();
        for subject in self.0.join(digest(project)).children()? {
            files.extend(subject.children()?);
        }
        Ok(files)
    }

    fn folder(&self, project: &str, subject: Subject<'_>) -> Mirrored {
        self.0.join(digest(project)).join(subject.folder_name())
    }

    fn file(&self, project: &str, subject: Subject<'_>, id: Id) -> Mirrored {
        self.folder(project, subject).join(format!("{id}.json"))
    }
}

fn read(files: Vec<Mirrored>) -> Result<Vec<Decided>, FileError> {
    let mut vetoes = Vec::new();
    for file in files {
        vetoes.extend(file.load::<StoredVeto>()?.map(|stored| stored.veto));
    }
    vetoes.sort_by_key(|veto| veto.made);
    Ok(vetoes)
}
