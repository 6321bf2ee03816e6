//! What is remembered about one agent session: where it started, and the files that are its own.

mod journal;
mod ownership;
mod steps;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use vetogate_effects::Page;
use vetogate_sys::{System, files};

pub(crate) use journal::Stamp;
pub(crate) use ownership::Ownership;
pub(crate) use steps::{blob_of, may_make_files};

/// How long the files of an idle session, and compiled policies, are kept.
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const PRUNED_EVERY: Duration = Duration::from_hours(24);

/// Nothing here reports a failure. What could not be remembered only leads to an ask later, and
/// must never stand in the way of a passing call.
#[derive(Debug, Clone)]
pub struct Session {
    journal: PathBuf,
}

impl Session {
    pub fn new(system: &System, id: &str) -> Self {
        Self { journal: system.state.sessions().join(files::name_for(id)) }
    }

    fn all(system: &System) -> impl Iterator<Item = Self> {
        let found = files::children(&system.state.sessions()).unwrap_or_default().into_iter();
        found.filter(|file| file.extension().is_none()).map(|journal| Self { journal })
    }

    /// Another file of this session, which lasts as long as its journal does.
    pub(crate) fn file(&self, extension: &str) -> PathBuf {
        self.journal.with_extension(extension)
    }

    /// A link, since making one and reading one are each a single step.
    fn start_link(&self) -> PathBuf {
        self.journal.with_extension("start")
    }

    /// The folder that the session started in.
    pub(crate) fn start(&self) -> Option<PathBuf> {
        fs::read_link(self.start_link()).ok()
    }

    /// The first folder that is remembered stays.
    pub(crate) fn remember_start(&self, folder: &Path) {
        let link = self.start_link();
        let _ = files::in_folder(&link, || symlink(folder, &link));
    }

    fn page_mark(&self, page: Page) -> PathBuf {
        self.journal.with_extension(if page == Page::Local { "local-page" } else { "other-page" })
    }

    pub(crate) fn remember_page(&self, page: Page) {
        let mark = self.page_mark(page);
        let _ = files::in_folder(&mark, || fs::write(&mark, "1\n"));
    }

    /// Once another site has been open, a tab or the history may lead back to it.
    pub(crate) fn browses_only_here(&self) -> bool {
        self.page_mark(Page::Local).exists() && !self.page_mark(Page::Other).exists()
    }
}

/// Removes what old sessions left, at most once a day.
pub(crate) fn prune(system: &System) {
    let changed = |path: &Path| fs::symlink_metadata(path).ok()?.modified().ok();
    let marker = system.state.sessions().join("pruned");
    let (last, now) = (changed(&marker), system.clock.system_time());
    let is_recent =
        last.is_some_and(|last| now.duration_since(last).is_ok_and(|it| it < PRUNED_EVERY));
    if is_recent || fs::write(&marker, "1\n").is_err() {
        return;
    }
    // The clock may just have jumped, so only what was already due the last time goes.
    let then = last.map_or(now, |last| last.min(now));
    let age = |path: &Path| Some(then.duration_since(changed(path)?).unwrap_or_default());
    crate::backup::prune(system, then);
    let folders = [system.state.sessions(), system.state.cache()];
    for file in folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|it| it.path()) {
        // A link lasts as long as its session's journal does.
        let last_use = age(&file.with_extension("")).into_iter().chain(age(&file)).min();
        if last_use.is_some_and(|age| age > KEPT_FOR) {
            let _ = fs::remove_file(file);
        }
    }
}
