//! Paths as text: joining them, their holes, and the names that are no files.

use std::path::{Component, Path, PathBuf};

use crate::Selection;
use crate::analysis::Analysis;
use crate::limits::MAX_COMMAND_BYTES;
use crate::word::{self, FRAGMENT, SECRET, UNKNOWN};

/// Whether a link in the last place is followed, as a write does, or is itself meant, as by `rm`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LastLink {
    Followed,
    Kept,
}

/// `word` from the folder `cwd`, with `.` and `..` worked out on the text alone.
pub(crate) fn joined(cwd: &str, word: &str) -> PathBuf {
    let whole = absolute(cwd, word);
    let is_name = |part: &[u8]| !matches!(part, b"" | b"." | b"..");
    let names = whole.as_os_str().as_encoded_bytes().strip_prefix(b"/");
    if names.is_some_and(|names| names.split(|&byte| byte == b'/').all(is_name)) {
        return whole;
    }
    let mut path = PathBuf::new();
    for component in whole.components() {
        step(&mut path, component);
    }
    path
}

pub(crate) fn absolute(cwd: &str, word: &str) -> PathBuf {
    if word.starts_with(UNKNOWN) { word.into() } else { Path::new(cwd).join(word) }
}

pub(crate) fn step(path: &mut PathBuf, component: Component<'_>) {
    // An unknown part may be several folders or none, so nothing is known above it.
    if component == Component::ParentDir && path.to_string_lossy().contains(UNKNOWN) {
        *path = word::unknown().into();
    } else {
        vetogate_text::paths::step(path, component);
    }
}

impl Analysis<'_> {
    /// Leaves only the kinds of hole that a [`Target`] may hold.
    pub fn with_plain_holes(&self, word: &str) -> String {
        if word::is_known(word) {
            return word.to_owned();
        }
        let mut plain = String::new();
        for character in word.chars() {
            match self.selection_at(character) {
                Some(_) if plain.len() > MAX_COMMAND_BYTES => return word::unknown(),
                Some(files) => plain += &format!("{}/{UNKNOWN}{FRAGMENT}", files.root.display()),
                None if character == SECRET => plain.push(UNKNOWN),
                None if word::is_tag(character) => {}
                None => plain.push(character),
            }
        }
        plain
    }

    /// A word that stands for the selected files, one at a time.
    pub fn selection_word(&mut self, selection: Selection) -> String {
        let known = self.selections.iter().position(|known| *known == selection);
        match word::SELECTIONS.clone().nth(known.unwrap_or(self.selections.len())) {
            Some(hole) => {
                self.selections.extend(known.is_none().then_some(selection));
                hole.to_string()
            }
            None => word::unknown(),
        }
    }

    /// The files that a whole word stands for.
    pub fn selection(&self, word: &str) -> Option<&Selection> {
        self.selection_at(word.strip_prefix("./").unwrap_or(word).parse().ok()?)
    }

    fn selection_at(&self, hole: char) -> Option<&Selection> {
        self.selections.get(word::SELECTIONS.clone().position(|it| it == hole)?)
    }
}

/// Whether the path may be in `/dev` or `/proc`, which is much quicker to rule out than one name.
pub(crate) fn is_virtual(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    bytes.starts_with(b"/dev") || bytes.starts_with(b"/proc")
}

pub(crate) fn is_descriptor(path: &Path) -> bool {
    ["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"].iter().any(|it| path.starts_with(it))
}

/// Whether the path is a stream, such as `/dev/null`, in which nothing is kept.
pub(crate) fn is_stream(path: &Path) -> bool {
    const STREAMS: [&str; 8] = [
        "/dev/null",
        "/dev/zero",
        "/dev/full",
        "/dev/tty",
        "/dev/pts",
        "/dev/random",
        "/dev/urandom",
        "/proc/self/fd",
    ];
    is_virtual(path)
        && (is_descriptor(path) || STREAMS.iter().any(|stream| path.starts_with(stream)))
}

/// Whether the path names a disk or memory, also one that this machine does not have.
pub(crate) fn is_raw_device(path: &Path) -> bool {
    const DEVICES: [&str; 14] = [
        "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper", "md", "dm-", "loop",
        "mem", "kmem",
    ];
    let name = path.strip_prefix("/dev").map(Path::to_string_lossy);
    name.is_ok_and(|name| DEVICES.iter().any(|device| name.starts_with(device)))
}
