//! A copy of a file or folder that agents cannot change. The checks, the preview and the deploy all
//! read the same copy.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use vetogate_sys::files::{self, load_json, store_json};
use vetogate_sys::{FileError, digest};
use vetogate_text::plain;

use super::{FileManifest, ReleaseError, Result};

/// Larger files are not read into memory.
const MOST_BYTES: usize = 64 << 20;
const FILES: &str = "files";
const MANIFEST: &str = "manifest.json";

pub struct Frozen {
    pub manifest: FileManifest,
    folder: PathBuf,
    /// Deletes the copy on drop, unless `keep` has been called.
    scratch: Option<TempDir>,
}

impl Frozen {
    /// Copies a file or a folder into `shelf`.
    pub fn take(source: &Path, shelf: &Path) -> Result<Self> {
        let scratch = files::create_folder(shelf).and_then(|()| TempDir::new_in(shelf));
        let scratch = scratch.map_err(FileError::on("write in", shelf))?;
        let manifest = FileManifest::copying(source, &scratch.path().join(FILES))?;
        Ok(Self { manifest, folder: scratch.path().to_owned(), scratch: Some(scratch) })
    }

    pub(super) fn keep(&mut self, shelf: &Path) -> Result<()> {
        let Some(scratch) = self.scratch.take() else { return Ok(()) };
        let place = place(shelf, &self.manifest.fingerprint());
        store_json(&scratch.path().join(MANIFEST), &self.manifest)?;
        let moved = files::if_present(fs::remove_dir_all(&place))
            .and_then(|_| fs::rename(scratch.path(), &place));
        moved.map_err(FileError::on("write", &place))?;
        self.folder = place;
        Ok(())
    }

    /// The stored copy, if its manifest has this fingerprint.
    pub(super) fn open(shelf: &Path, fingerprint: &str) -> Option<Self> {
        let folder = place(shelf, fingerprint);
        let manifest: FileManifest = load_json(&folder.join(MANIFEST)).ok()??;
        (manifest.fingerprint() == fingerprint).then_some(Self { manifest, folder, scratch: None })
    }

    /// The copy of the file or the folder.
    pub fn path(&self) -> PathBuf {
        self.within(&self.folder.join(FILES))
    }

    fn within(&self, folder: &Path) -> PathBuf {
        match self.manifest.files.keys().next() {
            Some(name) if !self.manifest.is_folder => folder.join(name),
            _ => folder.to_owned(),
        }
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.folder.join(FILES).join(name)
    }

    /// One file's bytes, checked against its digest.
    pub(super) fn read(&self, name: &str) -> Result<Vec<u8>> {
        let signed = self.manifest.files.get(name);
        let bytes = signed.and_then(|_| files::read(&self.file(name), MOST_BYTES + 1).ok());
        if bytes.as_ref().is_some_and(|bytes| bytes.len() > MOST_BYTES) {
            return Err(ReleaseError::TooLarge(name.to_owned()));
        }
        bytes
            .filter(|bytes| Some(&digest(bytes)) == signed)
            .ok_or_else(|| ReleaseError::Altered(name.to_owned()))
    }

    /// One file's text with plain line ends, if it is text.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        String::from_utf8(self.read(name).ok()?).ok().map(plain)
    }

    /// Makes a verified copy in `folder`, so that a deploy script cannot alter the frozen one.
    pub fn hand_out(&self, folder: &Path) -> Result<PathBuf> {
        if FileManifest::copying(&self.path(), folder)? != self.manifest {
            return Err(ReleaseError::Altered("this item".to_owned()));
        }
        Ok(self.within(folder))
    }
}

pub(super) fn place(shelf: &Path, fingerprint: &str) -> PathBuf {
    shelf.join(digest(fingerprint))
}
