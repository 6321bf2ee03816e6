//! Credentials on disk. They lie with the keys, which the default policy treats as secrets.

use std::io;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::FileError;
use crate::files::{self, Keep};

const MOST_BYTES: usize = 1 << 20;

pub struct SecretFile(pub PathBuf);

impl SecretFile {
    pub fn load<T: DeserializeOwned>(&self) -> Result<Option<T>, FileError> {
        // A parser's own message may quote what it could not read.
        let parse = |bytes: Vec<u8>| {
            let damaged = |line| io::Error::other(format!("line {line} is damaged"));
            files::refuse_later_format(&bytes)?;
            serde_json::from_slice(&bytes).map_err(|error| damaged(error.line()))
        };
        let read = files::read(&self.0, MOST_BYTES).and_then(parse);
        files::if_present(read).map_err(FileError::on("read", &self.0))
    }

    pub fn save(&self, value: &impl Serialize) -> Result<(), FileError> {
        let bytes = serde_json::to_vec_pretty(value).map_err(FileError::on("write", &self.0))?;
        files::replace(&self.0, &bytes, Keep::Durably).map_err(FileError::on("write", &self.0))
    }

    /// Whether there was such a file.
    pub fn remove(&self) -> Result<bool, FileError> {
        let removed = files::if_present(std::fs::remove_file(&self.0));
        Ok(removed.map_err(FileError::on("remove", &self.0))?.is_some())
    }
}
