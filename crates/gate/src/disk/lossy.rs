//! Names that are not UTF-8. The analysis works on text, in which U+FFFD stands for their bytes.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

/// The path on the disk that this one was listed for.
pub fn on_disk(path: &Path) -> Cow<'_, Path> {
    if !is_lossy(path.as_os_str()) {
        return path.into();
    }
    let mut real = PathBuf::new();
    for name in path {
        let found = is_lossy(name).then(|| name_in(&real, name)).flatten();
        real.push(found.as_deref().unwrap_or(name));
    }
    real.into()
}

fn is_lossy(text: &OsStr) -> bool {
    !text.is_ascii() && text.to_string_lossy().contains(char::REPLACEMENT_CHARACTER)
}

fn name_in(folder: &Path, lossy: &OsStr) -> Option<OsString> {
    if folder.join(lossy).symlink_metadata().is_ok() {
        return None;
    }
    let mut names = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name());
    names.find(|name| *name.to_string_lossy() == *lossy)
}
