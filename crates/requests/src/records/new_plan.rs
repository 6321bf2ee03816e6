//! Writing the skeleton of a plan.

use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
use std::path::PathBuf;
use std::time::Duration;

use jiff::tz::TimeZone;
use vetogate_authority::decisions::{DETACHED, dated_name, is_trunk, skeleton};
use vetogate_authority::plans::branch_at;
use vetogate_sys::files;

use super::error::{RecordError, Result};
use super::paths::pattern_for;
use crate::Filing;

const DAY: Duration = Duration::from_hours(24);
const USUAL: Duration = Duration::from_hours(14 * 24);

#[derive(Debug, Default)]
pub struct NewPlan {
    pub title: String,
    /// As they were typed in the current folder.
    pub paths: Vec<String>,
    /// `None` is the branch that is checked out.
    pub branch: Option<String>,
    /// Other projects that share the decisions folder.
    pub repositories: Vec<String>,
    pub supersedes: Vec<String>,
}

impl NewPlan {
    /// Returns the file that it wrote.
    pub fn write(self, filing: &Filing) -> Result<PathBuf> {
        let (store, title) =
            (filing.store()?, Vec::from_iter(self.title.split_whitespace()).join(" "));
        let title = Some(title.as_str()).filter(|title| !title.is_empty());
        let page = skeleton(title, &self.front_matter(filing)?);

        let stem = dated_name(filing.system.now(), title.unwrap_or("plan"));
        let mut names =
            [stem.clone()].into_iter().chain((2..u32::MAX).map(|it| format!("{stem}-{it}")));
        let is_free = |name: &String| !store.page(name).exists() && !store.signature(name).exists();
        let file = store.page(&names.find(is_free).ok_or(RecordError::NoFreeName)?);
        match files::publish_text(store.bounds(), &file, &page) {
            // In a sandbox the folder is read-only, and a plan can be submitted from anywhere.
            Err(error) if matches!(error.cause.kind(), ReadOnlyFilesystem | PermissionDenied) => {
                let scratch = tempfile::Builder::new().prefix(&stem).suffix(".md").tempfile()?;
                let (_, file) = scratch.keep().map_err(|failure| failure.error)?;
                std::fs::write(&file, page)?;
                Ok(file)
            }
            written => Ok(written.map(|()| file)?),
        }
    }

    fn front_matter(self, filing: &Filing) -> Result<Vec<(&'static str, Vec<String>)>> {
        let (root, store, settings) =
            (filing.root()?, filing.store()?, filing.project.policy.decisions());
        if store.is_outside && !store.folder.is_dir() {
            return Err(RecordError::NoFolder(settings.path.to_owned()));
        }
        let branch = self.branch.unwrap_or_else(|| branch_at(&filing.system, root));
        if branch == DETACHED {
            return Err(RecordError::DetachedHead);
        }
        let usual = if is_trunk(&branch) { DAY } else { USUAL };
        let lasts = usual.min(settings.lasts.saturating_sub(DAY));
        let last_day = TimeZone::UTC.to_datetime(filing.system.now().checked_add(lasts)?).date();
        let paths = self.paths.iter().map(|path| pattern_for(root, path)).collect::<Result<_>>()?;
        let is_shared = store.is_outside || !self.repositories.is_empty();
        let own = is_shared.then(|| store.project_name());

        let mut fields = vec![
            ("branch", vec![branch]),
            ("expires", vec![last_day.to_string()]),
            ("paths", paths),
            ("repositories", own.into_iter().chain(self.repositories).collect()),
            ("supersedes", self.supersedes),
        ];
        fields.retain(|(key, values)| *key == "paths" || !values.is_empty());
        Ok(fields)
    }
}
