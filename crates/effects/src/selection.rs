//! The files that a recursive command picks out of a tree.

use std::cell::LazyCell;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::{Entry, Inquiry, MAX_TEXT_BYTES};

/// The most entries that one walk looks at.
pub const MAX_WALK_ENTRIES: usize = 1_000_000;

/// A walk met more than [`MAX_WALK_ENTRIES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooManyFiles;

/// A description of files, so that nothing is walked until a verdict depends on it.
/// Where a command's filter cannot be described, the selection is the wider one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    /// An exact path, with links resolved.
    pub root: PathBuf,
    /// Globs of which a file's name must match one, unless there are none.
    pub names: Vec<String>,
    /// An expression in `regex-lite` syntax that the name must match too.
    pub name_pattern: Option<String>,
    pub path_pattern: Option<Box<PathPattern>>,
    /// Globs on names. A match leaves out the file, or the folder and all in it.
    pub excluded: Vec<String>,
    /// Globs that leave out only folders.
    pub excluded_folders: Vec<String>,
    /// Entries directly in the root have depth 1.
    pub max_depth: Option<usize>,
    pub skips_hidden: bool,
    /// Files that git ignores are left out. [`Selection::walk`] does not apply this, since it
    /// takes a run of git: ask [`Inquiry::changes`] about the files that matter.
    pub skips_ignored: bool,
    /// Only the files that git lists as this. [`Selection::walk`] does not apply it either.
    pub subset: Option<Subset>,
    /// Only the files with a line that matches this, in `regex-lite` syntax.
    pub containing: Option<String>,
    pub kinds: Kinds,
}

/// An expression in `regex-lite` syntax that a file's path must match, as the command spells it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PathPattern {
    pub expression: String,
    pub root: PathBuf,
    /// The command's own word for `root`.
    pub spelled_root: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subset {
    Tracked,
    /// Tracked, and not as `HEAD` has them.
    Changed,
    /// Changed, or not the same in this revision or across this range.
    Differing(String),
    Conflicted,
    /// Not tracked, which ignored files are not either.
    Untracked,
    Ignored,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kinds {
    #[default]
    /// All but folders.
    Files,
    /// All but folders and links.
    PlainFiles,
    Folders,
    Both,
}

impl Selection {
    /// Every file below `root`.
    pub fn below(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), ..Self::default() }
    }

    /// The files below `root` that git tracks.
    pub(crate) fn tracked(root: impl Into<PathBuf>) -> Self {
        let (excluded, subset) = (vec![".git".to_owned()], Some(Subset::Tracked));
        Self { excluded, subset, skips_ignored: true, ..Self::below(root) }
    }

    /// Adds a glob in the form of `rg --glob`. One on folders is widened to its last name.
    pub(crate) fn with_glob(mut self, glob: &str) -> Self {
        match glob.strip_prefix('!') {
            Some(excluded) => {
                let name = excluded.trim_start_matches("**/").trim_end_matches("/**");
                let name = name.trim_end_matches("/*").trim_end_matches('/');
                self.excluded.extend((!name.contains('/')).then(|| name.to_owned()));
            }
            None => self.names.push(crate::word::base_name(glob).to_owned()),
        }
        self
    }

    /// Whether a file of this name is selected, once the walk has reached its folder.
    pub fn takes_name(&self, name: &str) -> bool {
        !self.leaves_out(name) && (self.names.is_empty() || matches_any(&self.names, name))
    }

    /// Whether a walk would select this path.
    pub(crate) fn takes(&self, path: &Path, entry: Entry) -> bool {
        let names =
            || path.strip_prefix(&self.root).into_iter().flatten().map(|it| it.to_string_lossy());
        self.max_depth.is_none_or(|max| names().count() <= max)
            && !names().any(|name| self.leaves_out(&name))
            && names()
                .next_back()
                .is_some_and(|name| self.takes_kind(entry) && self.takes_name(&name))
    }

    fn takes_kind(&self, entry: Entry) -> bool {
        match self.kinds {
            Kinds::Files => entry != Entry::Folder,
            Kinds::PlainFiles => !matches!(entry, Entry::Folder | Entry::Link),
            Kinds::Folders => entry == Entry::Folder,
            Kinds::Both => true,
        }
    }

    fn leaves_out(&self, name: &str) -> bool {
        (self.skips_hidden && name.starts_with('.')) || matches_any(&self.excluded, name)
    }

    /// Visits the selected entries, shallowest first, in the folders that `enter` agrees to.
    /// Links are not followed.
    pub fn walk(
        &self,
        facts: &Inquiry<'_>,
        enter: impl Fn(&Path) -> bool,
        mut visit: impl FnMut(PathBuf, Entry),
    ) -> Result<(), TooManyFiles> {
        let mut folders = VecDeque::from([(self.root.clone(), 1)]);
        let mut seen = 0;
        // A pattern may have put every name of a large folder here.
        let (globs, plain): (Vec<_>, Vec<_>) =
            self.names.iter().cloned().partition(|it| it.contains(['*', '?', '[', '{', '\\', '!']));
        let plain = BTreeSet::from_iter(plain);
        let is_named =
            |name: &str| self.names.is_empty() || plain.contains(name) || matches_any(&globs, name);
        let [for_names, for_lines] = [&self.name_pattern, &self.containing]
            .map(|pattern| LazyCell::new(move || Regex::new(pattern.as_deref()?).ok()));
        let for_paths = self.path_pattern.as_deref();
        let for_paths = for_paths.and_then(|it| Some((it, Regex::new(&it.expression).ok()?)));
        let may_match = |folder: &Path, name: &str| {
            let has_line = |pattern: &Regex| {
                // Not `text`: a file that is only searched is none of the call's scripts.
                let start = facts.bytes(&folder.join(name), MAX_TEXT_BYTES);
                start.filter(|it| it.len() < MAX_TEXT_BYTES).is_none_or(|bytes| {
                    String::from_utf8_lossy(&bytes).lines().any(|line| pattern.is_match(line))
                })
            };
            let has_path = |(pattern, expression): &(&PathPattern, Regex)| {
                folder.strip_prefix(&pattern.root).ok().is_none_or(|below| {
                    let path = pattern.spelled_root.join(below).join(name);
                    expression.is_match(&path.to_string_lossy())
                })
            };
            for_names.as_ref().is_none_or(|pattern| pattern.is_match(name))
                && for_paths.as_ref().is_none_or(has_path)
                && for_lines.as_ref().is_none_or(has_line)
        };
        while let Some((folder, depth)) = folders.pop_front() {
            if self.max_depth.is_some_and(|max| depth > max) {
                break;
            }
            let entries = facts.list(&folder);
            seen += entries.len();
            if seen > MAX_WALK_ENTRIES {
                return Err(TooManyFiles);
            }
            for (name, entry) in entries.into_iter().filter(|(name, _)| !self.leaves_out(name)) {
                if entry == Entry::Folder && matches_any(&self.excluded_folders, &name) {
                    continue;
                }
                if self.takes_kind(entry) && is_named(&name) && may_match(&folder, &name) {
                    visit(folder.join(&name), entry);
                }
                if entry == Entry::Folder && enter(&folder.join(&name)) {
                    folders.push_back((folder.join(&name), depth + 1));
                }
            }
        }
        Ok(())
    }
}

fn matches_any(globs: &[String], name: &str) -> bool {
    globs.iter().any(|glob| fast_glob::glob_match(glob, name))
}
