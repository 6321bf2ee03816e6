//! The files of a commit, and how two such lists differ.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Bound;
use std::path::Path;

use vetogate_text::paths;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TreeEntry {
    pub mode: String,
    pub id: String,
}

impl TreeEntry {
    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }

    /// It is neither a link nor a submodule, either of which can stand for a whole folder.
    pub fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

/// Entries by their paths from the top of the repository.
#[derive(Debug, Clone, Default)]
pub struct GitTree(pub BTreeMap<String, TreeEntry>);

/// A path whose entry differs. A rename is two of these.
#[derive(Debug, Clone, Copy)]
pub struct TreeChange<'a> {
    pub path: &'a str,
    pub before: Option<&'a TreeEntry>,
    pub after: Option<&'a TreeEntry>,
}

impl TreeChange<'_> {
    pub fn verb(&self) -> &'static str {
        match (self.before, self.after) {
            (None, _) => "adds",
            (_, None) => "removes",
            _ => "changes",
        }
    }
}

impl GitTree {
    /// What is in `folder`, by paths from there. A folder is empty text or ends in a slash.
    pub fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a TreeEntry)> {
        let from = self.0.range::<str, _>((Bound::Included(folder), Bound::Unbounded));
        from.map_while(move |(path, entry)| Some((path.strip_prefix(folder)?, entry)))
    }

    pub fn changes<'a>(&'a self, after: &'a Self, folder: &str) -> Vec<TreeChange<'a>> {
        let mut sides: BTreeMap<&str, [Option<&TreeEntry>; 2]> =
            self.below(folder).map(|(path, entry)| (path, [Some(entry), None])).collect();
        for (path, entry) in after.below(folder) {
            let [_, after] = sides.entry(path).or_default();
            *after = Some(entry);
        }
        let changes =
            sides.into_iter().map(|(path, [before, after])| TreeChange { path, before, after });
        changes.filter(|change| change.before != change.after).collect()
    }
}

/// A path as text. A byte that is not UTF-8 is spelled after a NUL, which no path holds, so two
/// paths never share a name.
pub fn name_of(bytes: &[u8]) -> String {
    let mut name = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        name.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(name, "\0{byte:02x}");
        }
    }
    name
}

/// The folder that `way` leads to from `folder`, unless it leaves the repository.
pub fn folder_at(folder: &str, way: &str) -> Option<String> {
    if way.starts_with(['/', '~']) {
        return None;
    }
    let path = paths::normalized_inside(&Path::new(folder).join(way))?;
    Some(path.iter().map(|name| format!("{}/", name.display())).collect())
}
