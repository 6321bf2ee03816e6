//! From a word to the path that the kernel would reach.

use std::path::{Component, Path, PathBuf};

use crate::analysis::Analysis;
use crate::word::{self, FRAGMENT, SECRET, UNKNOWN};
use crate::{Entry, Selection, Target};

/// Linux gives up after this many links.
const MAX_LINKS: usize = 40;
/// The kernel refuses a longer path.
const MAX_PATH_BYTES: usize = 4096;

/// Whether a link in the last place is followed, as a write does, or is itself meant, as by `rm`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LastLink {
    Followed,
    Kept,
}

/// `word` from the folder `cwd`, with `.` and `..` worked out on the text alone.
pub(crate) fn joined(cwd: &str, word: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for component in absolute(cwd, word).components() {
        step(&mut path, component);
    }
    path
}

fn absolute(cwd: &str, word: &str) -> PathBuf {
    if word.starts_with(UNKNOWN) { word.into() } else { Path::new(cwd).join(word) }
}

fn step(path: &mut PathBuf, component: Component<'_>) {
    // An unknown part may be several folders or none, so nothing is known above it.
    if component == Component::ParentDir && path.to_string_lossy().contains(UNKNOWN) {
        *path = word::unknown().into();
    } else {
        vetogate_text::paths::step(path, component);
    }
}

impl Analysis<'_> {
    pub fn target(&self, cwd: &str, word: &str, last_link: LastLink) -> Target {
        let word = self.with_plain_holes(word);
        let follows_last = last_link == LastLink::Followed || word.ends_with('/');
        let spelled = joined(cwd, &word);
        let path = self.follow_links(absolute(cwd, &word), follows_last);
        Target { spelled: Some(spelled).filter(|spelled| *spelled != path), path }
    }

    /// The path that opening `word` would reach.
    pub fn path(&self, cwd: &str, word: &str) -> PathBuf {
        self.target(cwd, word, LastLink::Followed).path
    }

    pub fn is_folder(&self, cwd: &str, word: &str) -> bool {
        self.entry(&self.path(cwd, word)) == Some(Entry::Folder)
    }

    fn follow_links(&self, mut remaining: PathBuf, follows_last: bool) -> PathBuf {
        let mut path = PathBuf::new();
        let mut links = 0;
        loop {
            let mut components = remaining.components();
            let Some(component) = components.next() else { return path };
            let rest = components.as_path();
            step(&mut path, component);
            if path.as_os_str().len() > MAX_PATH_BYTES {
                return word::unknown().into();
            }
            let follows = matches!(component, Component::Normal(_))
                && (follows_last || !rest.as_os_str().is_empty())
                && links < MAX_LINKS
                && word::is_known(&path.to_string_lossy())
                // These links would be the hook's own, not the command's.
                && !path.starts_with("/proc")
                && !is_descriptor(&path);
            remaining = match follows.then(|| self.link_target(&path)).flatten() {
                Some(target) => {
                    links += 1;
                    path.pop();
                    target.join(rest)
                }
                None if path.starts_with("/proc") && leaves_proc(&path) => {
                    let is_root = path.ends_with("root");
                    path = if is_root { "/".into() } else { word::unknown().into() };
                    rest.to_owned()
                }
                None => rest.to_owned(),
            };
        }
    }

    /// Leaves only the two kinds of hole that a [`Target`] may hold.
    fn with_plain_holes(&self, word: &str) -> String {
        if word::is_known(word) {
            return word.to_owned();
        }
        let mut plain = String::new();
        for character in word.chars() {
            match self.selection_at(character) {
                Some(files) => plain += &format!("{}/{UNKNOWN}{FRAGMENT}", files.root.display()),
                None if character == SECRET => plain.push(UNKNOWN),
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

/// `/proc/PID/root` and `/proc/PID/cwd` lead back into the file system.
fn leaves_proc(path: &Path) -> bool {
    path.iter().count() == 4 && (path.ends_with("root") || path.ends_with("cwd"))
}

fn is_descriptor(path: &Path) -> bool {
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
    is_descriptor(path) || STREAMS.iter().any(|stream| path.starts_with(stream))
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
