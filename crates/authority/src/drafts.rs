//! Where the items that go through the content gates are kept, and whether one is approved.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use vetogate_sign::{RequestBody, Trust};
use vetogate_sys::files::load_json;
use vetogate_sys::{FileError, System, digest};

use crate::Grants;

/// The name of an item's record in its folder.
pub const RECORD: &str = "item.json";

/// The part of a record that says what was asked.
#[derive(Deserialize)]
struct Record {
    submissions: Vec<Submission>,
}

#[derive(Deserialize)]
struct Submission {
    shown: RequestBody,
}

/// The folder for all that is kept about a project's items.
pub fn project_folder(system: &System, project: &str) -> PathBuf {
    system.state.shipping(project)
}

/// `item` is its path from the project's root.
pub fn item_folder(system: &System, project: &str, item: &str) -> PathBuf {
    project_folder(system, project).join("items").join(digest(item))
}

/// Whether a text or final approval stands for `path` or for a folder that holds it. `path` starts
/// at the project's root. For a file that was never submitted, this is one failed open a folder.
pub fn is_approved(system: &System, trust: &Trust, path: &Path) -> Result<bool, FileError> {
    let mut asked = Vec::new();
    for item in path.ancestors().filter_map(Path::to_str).filter(|item| !item.is_empty()) {
        let record = load_json::<Record>(&item_folder(system, &trust.project, item).join(RECORD))?;
        let submissions = record.into_iter().flat_map(|record| record.submissions);
        asked.extend(submissions.map(|it| it.shown.content.digest()));
    }
    Ok(!asked.is_empty()
        && !Grants::new(system).held(trust, |_, about| asked.contains(&about))?.is_empty())
}
