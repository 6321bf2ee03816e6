//! The files that make up one SQLite or DuckDB database.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const JOURNALS: [&str; 3] = ["-wal", "-journal", ".wal"];
/// SQLite's index of its journal, which it makes anew.
const INDEX: &str = "-shm";

/// The database that this file would belong to, which may be the file itself.
pub fn main_file(path: &Path) -> PathBuf {
    let name = path.as_os_str().as_bytes();
    let main = JOURNALS.iter().chain([&INDEX]).find_map(|end| name.strip_suffix(end.as_bytes()));
    OsStr::from_bytes(main.unwrap_or(name)).into()
}

/// Those that hold its data: itself and its journals.
pub fn files(main: &Path) -> impl Iterator<Item = PathBuf> {
    [""].into_iter().chain(JOURNALS).map(|end| with_ending(main, end))
}

pub fn index_file(main: &Path) -> PathBuf {
    with_ending(main, INDEX)
}

fn with_ending(main: &Path, end: &str) -> PathBuf {
    let mut name = main.as_os_str().to_owned();
    name.push(end);
    name.into()
}
