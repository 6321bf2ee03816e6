//! Making writable the parts of a red zone that a plan covers.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use vetogate_authority::Permit;
use vetogate_authority::decisions::RecordTerms;
use vetogate_authority::plans::OpenPaths;
use vetogate_policy::sections::sandbox::{AccessLevel, may_reach_into};

use crate::survey::{Boundaries, Boundary, FileKind};

/// A name that only a wildcard matches.
const ANY_NAME: &str = "\u{1}";

/// The paths that the plans and overrides in force open.
#[derive(Debug)]
pub struct PlannedPaths(pub Permit<OpenPaths>);

impl PlannedPaths {
    /// Makes red-zone paths writable where a plan covers them. A folder in which a plan may create
    /// a file becomes writable, and everything else in it is then protected one by one.
    pub(crate) fn apply(&self, root: &Path, boundaries: &mut Boundaries) {
        let red = boundaries.iter().filter(|(_, found)| found.level == AccessLevel::Red);
        let mut pending: Vec<(PathBuf, FileKind)> =
            red.map(|(it, found)| (it.clone(), found.kind)).collect();
        let mut changed = BTreeMap::new();
        while let Some((path, kind)) = pending.pop() {
            let is_folder = kind == FileKind::Folder;
            let is_open =
                if self.covers(&if is_folder { path.join(ANY_NAME) } else { path.clone() }) {
                    true
                } else if is_folder
                    && self
                        .0
                        .patterns
                        .iter()
                        .any(|pattern| may_reach_into(&format!("/{pattern}"), &path))
                    && let Ok(children) = fs::read_dir(root.join(&path))
                {
                    let children =
                        children.flatten().map(|it| (path.join(it.file_name()), FileKind::of(&it)));
                    pending.extend(children.filter(|(child, _)| !boundaries.contains_key(child)));
                    true
                } else {
                    false
                };
            let level = if is_open { AccessLevel::Open } else { AccessLevel::Red };
            changed.insert(path, Boundary { level, kind });
        }
        boundaries.append(&mut changed);
    }

    pub(crate) fn covers(&self, path: &Path) -> bool {
        RecordTerms::any_opens(&self.0.patterns, &path.to_string_lossy())
    }
}
