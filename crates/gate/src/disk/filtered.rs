//! Tells that a file is unchanged without running its filter.
//!
//! With filters switched off, git compares a file's raw bytes with what the filter stored whenever
//! it distrusts the file's times, and so finds a change in every such file.

use std::fs::{self, Metadata};
use std::io::Read;
use std::path::Path;

use sha2::{Digest, Sha256};
use vetogate_sys::{files, hex};

use super::blob::blob_of_bytes;
use super::index::Stat;

/// How much is hashed for one status. The files beyond that count as changed.
const MAX_HASHED_BYTES: u64 = 512 << 20;

pub struct Comparison {
    index: Option<Stat>,
    bytes_left: u64,
}

impl Comparison {
    pub fn new(index: Option<Metadata>, has_filters: bool) -> Self {
        let bytes_left = if has_filters { MAX_HASHED_BYTES } else { 0 };
        Self { index: index.as_ref().map(Stat::of), bytes_left }
    }

    /// Whether the file is known to be what the index holds as `blob`, and last saw as `seen`.
    pub fn is_unchanged(&mut self, path: &Path, seen: Option<Stat>, blob: &str) -> bool {
        let Ok(file) = fs::symlink_metadata(path) else { return false };
        if seen.zip(self.index).is_some_and(|(seen, index)| seen.vouches_for(&file, index)) {
            return true;
        }
        if seen.is_some_and(|it| it.has_other_size(&file))
            || !file.is_file()
            || file.len() >= self.bytes_left
        {
            return false;
        }
        self.bytes_left -= file.len();
        lfs_pointer(path, file.len()).is_some_and(|it| blob_of_bytes(it.as_bytes()) == blob)
    }
}

/// What Git LFS would store for the file.
fn lfs_pointer(path: &Path, size: u64) -> Option<String> {
    let (mut file, mut hash) = (files::open(path).ok()?.take(size), Sha256::new());
    let mut block = vec![0; 64 << 10];
    while let count @ 1.. = file.read(&mut block).ok()? {
        hash.update(block.get(..count)?);
    }
    let oid = hex(hash.finalize());
    Some(format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n"))
}
