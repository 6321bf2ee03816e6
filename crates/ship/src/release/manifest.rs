//! The exact bytes of a file or a folder, as digests.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use vetogate_sys::files::if_present;
use vetogate_sys::{FileError, Version, digest, hex};

use super::error::MOST_FILES;
use super::{ReleaseError, Result};
use crate::Medium;

/// A file manager leaves these in any folder that a person looks at.
const LITTER: [&str; 2] = [".DS_Store", "Thumbs.db"];

/// SHA-256 digests, by path.
pub type Digests = BTreeMap<String, String>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileManifest {
    version: Version,
    pub is_folder: bool,
    /// Paths start at the folder. A single file goes by its name.
    pub files: Digests,
}

impl FileManifest {
    pub fn of(source: &Path) -> Result<Self> {
        Self::reading(source, "read", |_, path| digest_of(File::open(path)?, io::sink()))
    }

    /// Copies `source` into `folder`. The digests are of the very bytes that were written.
    pub(super) fn copying(source: &Path, folder: &Path) -> Result<Self> {
        Self::reading(source, "copy", |name, path| {
            let (original, copy) = (File::open(path)?, folder.join(name));
            // A deploy that keeps modes must not leave files that the web server cannot read.
            let is_program = original.metadata()?.permissions().mode() & 0o100 != 0;
            fs::create_dir_all(copy.parent().unwrap_or(folder))?;
            let mut options = File::options();
            options.write(true).create_new(true).mode(if is_program { 0o755 } else { 0o644 });
            digest_of(original, options.open(copy)?)
        })
    }

    fn reading(
        source: &Path,
        verb: &'static str,
        read: impl Fn(&str, &Path) -> io::Result<String> + Sync,
    ) -> Result<Self> {
        let found = if_present(fs::metadata(source)).map_err(FileError::on("read", source))?;
        let found = found.ok_or_else(|| ReleaseError::Missing(source.to_owned()))?;
        let paths = match found.file_type() {
            kind if kind.is_dir() => walk(source)?,
            kind if kind.is_file() => vec![(name_of(source)?.to_owned(), source.to_owned())],
            _ => return Err(ReleaseError::NotPlain(source.to_owned())),
        };
        if paths.is_empty() {
            return Err(ReleaseError::Empty(source.to_owned()));
        }
        let files = paths.into_par_iter().map(|(name, path)| {
            let digest = read(&name, &path).map_err(FileError::on(verb, &path))?;
            Ok((name, digest))
        });
        Ok(Self {
            version: Version,
            is_folder: found.is_dir(),
            files: files.collect::<Result<_>>()?,
        })
    }

    /// Covers every byte, and in a folder every name. For a file it is the SHA-256. For a folder it
    /// is the SHA-256 of what `sha256sum` prints for its files, sorted by path.
    pub fn fingerprint(&self) -> String {
        match self.files.values().next() {
            Some(only) if !self.is_folder => format!("file {only}"),
            _ => {
                let lines = self.files.iter().map(|(name, digest)| format!("{digest}  {name}\n"));
                format!("folder {}", digest(lines.collect::<String>()))
            }
        }
    }

    /// The part that the text gate covers: the text files, less the unedited output of `vetogate
    /// produce`.
    pub fn text(&self, produced: &Digests) -> Option<Self> {
        let mut text = self.clone();
        text.files.retain(|name, digest| {
            Medium::of(name).is_text() && produced.get(name) != Some(digest)
        });
        (!text.files.is_empty()).then_some(text)
    }
}

fn walk(top: &Path) -> Result<Vec<(String, PathBuf)>> {
    let (mut files, mut folders) = (Vec::new(), vec![(String::new(), top.to_owned())]);
    while let Some((prefix, folder)) = folders.pop() {
        let failed = FileError::on("read", &folder);
        for entry in fs::read_dir(&folder).map_err(&failed)? {
            let entry = entry.map_err(&failed)?;
            let (path, kind) = (entry.path(), entry.file_type().map_err(&failed)?);
            let name = name_of(&path)?;
            if kind.is_dir() {
                folders.push((format!("{prefix}{name}/"), path));
            } else if !kind.is_file() {
                return Err(ReleaseError::NotPlain(path));
            } else if !LITTER.contains(&name) {
                files.push((format!("{prefix}{name}"), path));
            }
            if files.len() > MOST_FILES {
                return Err(ReleaseError::TooMany(top.to_owned()));
            }
        }
    }
    Ok(files)
}

fn name_of(path: &Path) -> Result<&str> {
    let name = path.file_name().and_then(|name| name.to_str());
    name.filter(|name| !name.contains(char::is_control))
        .ok_or_else(|| ReleaseError::OddName(path.to_owned()))
}

/// The SHA-256 of all that `source` gives, which is also written to `copy`.
pub(super) fn digest_of(mut source: impl Read, mut copy: impl Write) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), [0; 32 << 10]);
    loop {
        let length = source.read(&mut buffer)?;
        let Some(bytes) = buffer.get(..length).filter(|bytes| !bytes.is_empty()) else {
            return Ok(hex(hasher.finalize()));
        };
        hasher.update(bytes);
        copy.write_all(bytes)?;
    }
}
