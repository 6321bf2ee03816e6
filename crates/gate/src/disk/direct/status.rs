//! What `git status` would list.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use vetogate_effects::FileState;
use vetogate_sys::{Checkout, System, hex, ignores_case};

use super::Shortcuts;
use super::ignores::Ignores;
use super::unstaged::{Difference, Walk};
use crate::disk::index::Stat;
use crate::disk::settings::{may_mention, user_folder};
use crate::disk::status::Record;

/// Settings that change which names are ignored or tracked.
const LEFT_TO_GIT: [&str; 3] = ["excludesfile", "ignorecase", "precomposeunicode"];

impl Shortcuts {
    /// `scope` is the work tree's top, or the one path in it that is of interest.
    pub fn status(
        &self,
        system: &System,
        checkout: &Checkout,
        scope: &Path,
    ) -> Option<Vec<Record>> {
        let root = &checkout.root;
        (!may_mention(system, checkout, &LEFT_TO_GIT) && !ignores_case(root)).then_some(())?;
        // If the index is replaced in between, the earlier time only makes more files doubtful.
        let written = Stat::of(&checkout.index_file().metadata().ok()?);
        let walk =
            Walk { root, scope: scope.strip_prefix(root).ok()?.as_os_str().as_bytes(), written };
        let (none, staged) = (Ignores::default(), self.staged(checkout)?);
        let users = none.with(&user_folder(system).join("ignore"), b"")?;
        let ignores = users.with(&checkout.shared_folder.join("info/exclude"), b"")?;
        let mut differences = walk.differences(&self.index_file(checkout)?, &ignores)?;
        differences.sort_unstable();

        let staged = staged.iter().filter(|it| it.path.starts_with(scope));
        let mut tracked: BTreeMap<_, _> =
            staged.map(|it| (it.path.clone().into_os_string(), it.state)).collect();
        let mut others = Vec::new();
        for (difference, name) in differences {
            let path = root.join(OsStr::from_bytes(&name));
            let staged = tracked.contains_key(path.as_os_str());
            let state = match difference {
                Difference::Missing if !staged => FileState::Deleted,
                Difference::Missing | Difference::Edited => {
                    FileState::Tracked { staged, unstaged: true }
                }
                Difference::Untracked => FileState::Untracked,
                Difference::Ignored => FileState::Ignored,
            };
            match state {
                FileState::Untracked | FileState::Ignored => {
                    others.push(Record::new(path, state, None))
                }
                _ => _ = tracked.insert(path.into_os_string(), state),
            }
        }
        let with_blob = |(path, state)| {
            let path = PathBuf::from(path);
            let committed = self.committed(checkout, &path)?.map(|it| hex(it.id));
            Some(Record::new(path, state, committed))
        };
        tracked.into_iter().map(with_blob).chain(others.into_iter().map(Some)).collect()
    }
}
