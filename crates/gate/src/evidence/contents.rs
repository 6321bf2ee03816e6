//! Files with the digests of their contents.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use vetogate_effects::MAX_WALK_ENTRIES;
use vetogate_sys::{digest, files};
use vetogate_text::escape;

/// Past these, a file is bound by its size and the time of its last change.
const MOST_HASHED_BYTES: u64 = 256 << 20;
const LARGEST_HASHED_FILE: u64 = 32 << 20;

/// A line for each file at or below `paths` that exists.
pub fn listing(paths: &BTreeSet<PathBuf>, name: impl Fn(&Path) -> String) -> String {
    let (mut lines, mut budget) = (Vec::new(), MOST_HASHED_BYTES);
    let (mut ahead, mut walked) = (paths.clone(), 0);
    while let Some(path) = ahead.pop_first() {
        let Ok(metadata) = fs::symlink_metadata(&path) else { continue };
        if metadata.is_dir() && walked < MAX_WALK_ENTRIES {
            let children = files::children(&path).unwrap_or_default();
            walked += children.len();
            ahead.extend(children);
        } else {
            lines.push(format!(
                "{}  {}",
                escape(&name(&path)),
                state(&path, &metadata, &mut budget)
            ));
        }
    }
    super::abridge::abridged(lines)
}

fn state(path: &Path, metadata: &Metadata, budget: &mut u64) -> String {
    let size = metadata.len();
    if let Ok(target) = fs::read_link(path) {
        return format!("a link to {}", escape(&target.to_string_lossy()));
    } else if metadata.is_dir() {
        return "a folder, not looked into".to_owned();
    } else if !metadata.is_file() {
        return "not a regular file".to_owned();
    }
    let is_affordable = size <= LARGEST_HASHED_FILE.min(*budget);
    match is_affordable.then(|| files::read(path, size as usize)) {
        Some(Ok(bytes)) => {
            *budget -= size;
            format!("{size} bytes, SHA-256 {}", digest(bytes))
        }
        _ => format!("{size} bytes, changed at {}.{:09}", metadata.ctime(), metadata.ctime_nsec()),
    }
}
