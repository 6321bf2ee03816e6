//! Finding stored files, and damaging them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Machine;

/// The ways in which a file is lost: it is emptied, cut in half or removed.
pub const DAMAGES: [fn(&Path); 3] = [
    |file| fs::write(file, "").unwrap(),
    |file| {
        let bytes = fs::read(file).unwrap();
        fs::write(file, &bytes[..bytes.len() / 2]).unwrap();
    },
    |file| fs::remove_file(file).unwrap(),
];

/// Changes one digit of `text` in the file to another, so that the file still parses.
pub fn flip_bit_of(file: &Path, text: &str) {
    let whole = fs::read_to_string(file).unwrap();
    let place = whole.find(text).unwrap() + text.find(|it: char| it.is_ascii_digit()).unwrap();
    let mut bytes = whole.into_bytes();
    bytes[place] ^= 1;
    fs::write(file, bytes).unwrap();
}

/// Links count as files, and are not followed.
pub fn files_below(path: &Path) -> Vec<PathBuf> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => {
            fs::read_dir(path).unwrap().flat_map(|it| files_below(&it.unwrap().path())).collect()
        }
        Ok(_) => vec![path.to_owned()],
        Err(_) => Vec::new(),
    }
}

impl Machine {
    /// The files of the state folder that hold `text`, but for the log, in order.
    pub fn stored(&self, text: &str) -> Vec<PathBuf> {
        let state = self.system().state;
        let mut files = files_below(state.path());
        files.retain(|file| {
            *file != state.log() && fs::read_to_string(file).is_ok_and(|it| it.contains(text))
        });
        files.sort();
        files
    }
}
