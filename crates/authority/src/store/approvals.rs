//! Approvals that can still be used: a file for each, and an index that finds the few which may
//! fit a call among any number.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use vetogate_sign::{Cover, Decision, Proof, Scope};
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{Digest, FileError, Id, System, Version, digest};

use crate::statements::{Statements, StoredProof};

/// All but the proof is unsigned, and is used only for finding, listing and tidying.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StoredApproval {
    pub version: Version,
    /// The digest of the request's content.
    pub about: Digest,
    /// For a call, the digest of the same without its facts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Digest>,
    pub consequence: String,
    pub lapses: Timestamp,
    pub proof: StoredProof,
}

/// What an approval is found by.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) enum Key<'a> {
    /// An approval of exactly this content.
    Content(Digest),
    /// A call, whatever its facts are by now.
    Call(Digest),
    /// A scope that one agent session may use, or any.
    Scope(&'a Scope, Option<&'a str>),
    /// The same, by the content of the call that the signer saw.
    ScopeSeenWith(Digest, Option<&'a str>),
}

#[derive(Debug, Clone)]
pub(crate) struct Approvals {
    folder: PathBuf,
    pub statements: Statements,
}

impl Approvals {
    pub fn new(system: &System) -> Self {
        Self { folder: system.state.grants(), statements: Statements::new(system) }
    }

    /// Storing it again repairs its file and its place in the index. The caller holds the lock.
    pub fn put(&self, claim: &Decision, approval: &StoredApproval) -> Result<(), FileError> {
        self.index(claim, approval)?;
        let file = self.file(&claim.project, claim.id);
        let kept = load_json::<serde_json::Value>(&file).ok().flatten();
        if kept == Some(json!(approval)) { Ok(()) } else { store_json(&file, approval) }
    }

    /// `None` if it is missing or damaged.
    pub fn get(&self, project: &str, id: Id) -> Result<Option<(StoredApproval, Proof)>, FileError> {
        self.read(&self.file(project, id))
    }

    pub fn read(&self, file: &Path) -> Result<Option<(StoredApproval, Proof)>, FileError> {
        match load_json::<StoredApproval>(file) {
            Err(error) if error.is_later_format() => Err(error),
            loaded => Ok(loaded.ok().flatten().and_then(|stored| {
                let proof = self.statements.load(&stored.proof).ok()?;
                Some((stored, proof))
            })),
        }
    }

    /// Its entries in the index go at the next [`Approvals::tidy`].
    pub fn remove(&self, project: &str, id: Id) -> Result<(), FileError> {
        files::remove(&self.file(project, id))?;
        self.note_misfit(id, false);
        Ok(())
    }

    pub fn files_of(&self, project: &str) -> Result<Vec<PathBuf>, FileError> {
        whole_files(&self.folder.join(digest(project)))
    }

    pub fn all_files(&self) -> Result<Vec<PathBuf>, FileError> {
        let is_project = |it: &PathBuf| it.file_name().is_some_and(|name| name.len() == 64);
        let projects = files::children(&self.folder)?.into_iter().filter(is_project);
        Ok(projects.map(|it| whole_files(&it)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn file(&self, project: &str, id: Id) -> PathBuf {
        self.folder.join(digest(project)).join(format!("{id}.json"))
    }

    /// The approvals that may fit. Some may be gone, and any may be forged.
    pub fn find(&self, project: &str, key: Key<'_>) -> Result<Vec<Id>, FileError> {
        let (bucket, prefix) = self.place_of(project, key);
        let entries = files::children(&bucket)?;
        let id = |entry: &PathBuf| entry.file_name()?.to_str()?.strip_prefix(&prefix)?.parse().ok();
        Ok(entries.iter().filter_map(id).collect())
    }

    /// An entry is an empty file named `KEY.ID`, in one of 256 folders.
    pub fn index(&self, claim: &Decision, approval: &StoredApproval) -> Result<(), FileError> {
        let keys: Vec<_> = match claim.grant().map(|it| (&it.covers, it.session.as_deref())) {
            Some((Cover::Scopes(scopes), session)) => {
                let targets = scopes.iter().map(|scope| Key::Scope(scope, session));
                targets.chain([Key::ScopeSeenWith(approval.about, session)]).collect()
            }
            _ => [Key::Content(approval.about)]
                .into_iter()
                .chain(approval.call.map(Key::Call))
                .collect(),
        };
        for key in keys {
            let (bucket, prefix) = self.place_of(&claim.project, key);
            let entry = bucket.join(format!("{prefix}{}", claim.id));
            let made = files::open_private(&entry, File::options().append(true));
            made.map_err(FileError::on("write", &entry))?;
        }
        Ok(())
    }

    fn place_of(&self, project: &str, key: Key<'_>) -> (PathBuf, String) {
        let name = files::name_for(json!([project, key]).to_string().as_str());
        (self.folder.join(format!("index/{name:.2}")), name + ".")
    }

    /// Notes whether the call came again with other facts than were signed. It is only shown.
    pub fn note_misfit(&self, id: Id, is_misfit: bool) {
        let note = self.misfit_note(id);
        match is_misfit {
            true => drop(files::open_private(&note, File::options().append(true))),
            false => drop(fs::remove_file(note)),
        }
    }

    pub fn is_misfit(&self, id: Id) -> bool {
        self.misfit_note(id).exists()
    }

    fn misfit_note(&self, id: Id) -> PathBuf {
        self.folder.join(format!("misfits/{id}"))
    }

    /// Removes the approvals that had lapsed by `then`, and what the index has of any that are
    /// gone. The caller holds the lock.
    pub fn tidy(&self, then: Timestamp) -> Result<(), FileError> {
        #[derive(Deserialize)]
        struct Dated {
            lapses: Timestamp,
        }
        let mut kept = std::collections::HashSet::new();
        for file in self.all_files()? {
            match load_json(&file) {
                Ok(Some(Dated { lapses })) if lapses <= then => files::remove(&file)?,
                _ => kept.extend(file.file_stem().map(ToOwned::to_owned)),
            }
        }
        let mut folders = files::children(&self.folder.join("index"))?;
        folders.push(self.folder.join("misfits"));
        for folder in folders {
            for entry in files::children(&folder)? {
                if !entry.extension().or(entry.file_name()).is_some_and(|id| kept.contains(id)) {
                    files::remove(&entry)?;
                }
            }
        }
        Ok(())
    }
}

fn whole_files(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    Ok(files::children(folder)?.into_iter().filter(|file| !files::is_draft(file)).collect())
}
