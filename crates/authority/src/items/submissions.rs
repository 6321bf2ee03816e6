//! The requests that were made about an item. This record is not trusted: an approval
//! counts only when its signature verifies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use vetogate_sign::RequestBody;
use vetogate_sys::files::{self, load_json};
use vetogate_sys::{Digest, FileError, System, digest};

use super::ReleaseRequest;

/// The name of an item's record in its folder.
pub const RECORD: &str = "item.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Submission {
    pub number: u64,
    pub filed: Timestamp,
    pub shown: Arc<RequestBody>,
}

/// The part of a record that says what was asked.
#[derive(Deserialize)]
struct Asked {
    name: String,
    submissions: Vec<Submission>,
}

impl Submission {
    pub fn release_request(&self) -> ReleaseRequest<'_> {
        ReleaseRequest(&self.shown)
    }
}

/// `item` is its path from the project's root.
pub fn item_folder(system: &System, project: &str, item: &str) -> PathBuf {
    system.state.shipping(project).join("items").join(digest(item))
}

/// The submissions of `path` and of the folders that hold it. `path` starts at the project's root.
pub fn submissions_about(
    system: &System,
    project: &str,
    path: &Path,
) -> Result<Vec<Submission>, FileError> {
    let mut all = Vec::new();
    for item in path.ancestors().filter_map(Path::to_str).filter(|item| !item.is_empty()) {
        let asked = load_json::<Asked>(&item_folder(system, project, item).join(RECORD))?;
        all.extend(asked.into_iter().flat_map(|it| it.submissions));
    }
    Ok(all)
}

/// The item whose request had this digest.
pub(crate) fn submitted_as(
    system: &System,
    project: &str,
    shown: Digest,
) -> Result<Option<String>, FileError> {
    let folders = files::children(&system.state.shipping(project).join("items"))?;
    let mut items = folders.iter().filter_map(|it| load_json::<Asked>(&it.join(RECORD)).ok()?);
    Ok(items
        .find(|it| it.submissions.iter().any(|it| it.shown.digest() == shown))
        .map(|it| it.name))
}
