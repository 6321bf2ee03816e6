//! Empty files and folders in place of protected paths that do not exist yet, since only what
//! exists can be mounted on.
//!
//! Removing one would lift its protection in every running sandbox, so the last to end removes
//! them.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use vetogate_sys::{FileError, System, files};

const VERSION: u32 = 1;

/// One line of the list: the format's version, the path, and a file's text.
type Made = (u32, PathBuf, Option<String>);

pub(crate) struct Placeholders {
    /// What any running sandbox has made. Each holds a shared lock on it.
    list: File,
    made: Vec<PathBuf>,
}

impl Placeholders {
    pub fn open(system: &System) -> Result<Self, FileError> {
        let path = system.state.sandboxes().join("placeholders.jsonl");
        let list = files::open_private(&path, File::options().read(true).append(true));
        let list = list.and_then(|list| vetogate_sys::lock::shared(&list).map(|()| list));
        Ok(Self { list: list.map_err(FileError::on("lock", &path))?, made: Vec::new() })
    }

    /// The placeholders that this sandbox made.
    pub fn made(&self) -> &[PathBuf] {
        &self.made
    }

    /// Makes a file with this text, or else an empty folder, which git does not see.
    pub fn make(&mut self, path: &Path, text: Option<&str>) -> Result<(), FileError> {
        if fs::symlink_metadata(path).is_ok() {
            return Ok(());
        }
        if let Some(folder) = path.parent() {
            self.make(folder, None)?;
        }
        let made = match text {
            Some(text) => File::create_new(path).and_then(|mut it| it.write_all(text.as_bytes())),
            None => fs::create_dir(path),
        };
        match made.and_then(|()| self.note(path, text)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            // What cannot be made here cannot be made in the sandbox either.
            Err(error) if error.kind() == ErrorKind::ReadOnlyFilesystem => Ok(()),
            other => other.map_err(FileError::on("reserve", path)),
        }
    }

    fn note(&mut self, path: &Path, text: Option<&str>) -> io::Result<()> {
        self.made.push(path.to_owned());
        self.list.write_all((serde_json::to_string(&(VERSION, path, text))? + "\n").as_bytes())
    }

    /// A placeholder that someone has filled from outside the sandbox is kept.
    fn remove_if_last(&mut self) -> io::Result<()> {
        self.list.unlock()?;
        self.list.try_lock()?;
        let mut lines = String::new();
        self.list.rewind()?;
        self.list.read_to_string(&mut lines)?;
        for (_, path, text) in lines.lines().rev().flat_map(serde_json::from_str::<Made>) {
            let is_as_made = |text: &str| {
                files::read(&path, text.len() + 1).is_ok_and(|it| it == text.as_bytes())
            };
            let _ = match text {
                Some(text) if is_as_made(&text) => fs::remove_file(&path),
                Some(_) => Ok(()),
                None => fs::remove_dir(&path),
            };
        }
        self.list.set_len(0)
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        // What stays behind is empty, and the next sandbox to end removes it.
        let _ = self.remove_if_last();
    }
}
