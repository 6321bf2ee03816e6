//! Damaging or removing one file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

/// Each kind of file is as likely as any other, however many there are of it.
pub fn choose(files: Vec<PathBuf>, random: &mut Rng) -> PathBuf {
    let mut kinds: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for file in files {
        kinds.entry(kind_of(&file)).or_default().push(file);
    }
    let files = random.choice(kinds.values()).unwrap();
    random.choice(files).unwrap().clone()
}

/// Says what it did.
pub fn damage(file: &Path, random: &mut Rng) -> String {
    let mut bytes = fs::read(file).unwrap_or_default();
    let how = match random.u8(..6) {
        0 | 1 => {
            fs::remove_file(file).unwrap();
            return format!("removed {}", file.display());
        }
        _ if bytes.is_empty() => {
            bytes.push(b'?');
            "filled".to_owned()
        }
        2 => {
            bytes.clear();
            "emptied".to_owned()
        }
        3 => {
            bytes.truncate(random.usize(..bytes.len()));
            format!("cut at byte {}", bytes.len())
        }
        // This often leaves a file that still parses.
        _ => {
            let place = random.usize(..bytes.len());
            bytes[place] ^= 1;
            format!("flipped a bit of byte {place} in")
        }
    };
    if file.is_symlink() {
        fs::remove_file(file).unwrap();
    }
    fs::write(file, bytes).unwrap();
    format!("{how} {}", file.display())
}

pub fn files_below(path: &Path) -> Vec<PathBuf> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => {
            fs::read_dir(path).unwrap().flat_map(|it| files_below(&it.unwrap().path())).collect()
        }
        Ok(_) => vec![path.to_owned()],
        Err(_) => Vec::new(),
    }
}

/// The path without its ids, digests and dates.
fn kind_of(file: &Path) -> String {
    let path = file.to_str().unwrap();
    path.split(['/', '.', '-']).filter(|it| !it.contains(|it: char| it.is_ascii_digit())).collect()
}
