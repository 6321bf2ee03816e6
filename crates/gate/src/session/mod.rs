//! What is remembered about one agent session: where it started, and the files that are its own.

mod calls;
mod claims;
mod formatters;
mod journal;
mod lines;
mod moves;
mod others;
mod ownership;
mod past;
mod periods;
mod steps;
#[cfg(test)]
mod tests;
mod yeses;

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use vetogate_effects::{BrowserDestination, Call, OutsideText};
use vetogate_sys::{FileError, System, files};

use journal::Journal;
pub(crate) use lines::{Begin, Step};
pub(crate) use others::{BETWEEN_TURNS, edited_by_others};
pub(crate) use ownership::Ownership;
pub(crate) use past::{PastCache, Snapshots};
pub(crate) use steps::may_make_files;
pub use yeses::RememberedYes;
pub(crate) use yeses::{PolicyVersions, Question, policy_version};

/// Links, since making one and reading one are each a single step. There are two, because without
/// the start folder no policy would judge a call from outside the project.
pub(crate) const START_LINKS: [&str; 2] = ["start", "start-copy"];

const MAX_SITE_BYTES: usize = 1024;

/// What the journal fails to remember only leads to an ask later, so it reports no failure.
#[derive(Debug, Clone)]
pub struct Session {
    pub(crate) journal: Journal,
}

impl Session {
    pub fn new(system: &System, id: &str) -> Self {
        Self { journal: Journal(system.state.sessions().join(files::name_for(id))) }
    }

    /// The session that this file belongs to.
    pub(crate) fn of_file(file: &Path) -> Self {
        Self { journal: Journal(file.with_extension("")) }
    }

    pub(crate) fn all_journals(system: &System) -> impl Iterator<Item = Journal> {
        let found = files::children(&system.state.sessions()).unwrap_or_default().into_iter();
        found.filter(|file| file.extension().is_none()).map(Journal)
    }

    /// Another file of this session, which lasts as long as its journal does.
    pub(crate) fn file(&self, extension: &str) -> PathBuf {
        self.journal.0.with_extension(extension)
    }

    /// The folder that the session started in.
    pub(crate) fn start(&self) -> Option<PathBuf> {
        START_LINKS.iter().find_map(|link| fs::read_link(self.file(link)).ok())
    }

    /// The first folder that is remembered stays.
    pub(crate) fn remember_start(&self, folder: &Path) {
        let folder = self.start().unwrap_or_else(|| folder.to_owned());
        for link in START_LINKS.map(|link| self.file(link)) {
            let _ = files::in_folder(&link, || symlink(&folder, &link));
        }
    }

    /// Fails if the note cannot be made, since the session would then pass for one that has read none.
    pub(crate) fn note_outside_text(&self, text: OutsideText) -> Result<(), FileError> {
        self.end_yeses_about_outside_text()?;
        let mark = self.file("outside-text");
        files::in_folder(&mark, || fs::write(&mark, text.name()))
            .map_err(FileError::on("write", &mark))
    }

    /// A note that is damaged still says that something was read.
    pub(crate) fn outside_text(&self) -> io::Result<Option<OutsideText>> {
        let note = files::if_present(files::read(&self.file("outside-text"), 64))?;
        let named =
            |note: Vec<u8>| OutsideText::ALL.into_iter().find(|it| it.name().as_bytes() == note);
        Ok(note.map(|note| named(note).unwrap_or(OutsideText::Page)))
    }

    fn page_mark(&self, page: BrowserDestination) -> PathBuf {
        self.file(if page == BrowserDestination::Local { "local-page" } else { "other-page" })
    }

    /// Notes where a call sends a browser, if it does.
    pub(crate) fn follow_browser(&self, call: &Call) -> Result<(), FileError> {
        let Some(server) = call.browser() else { return Ok(()) };
        call.opened_page().map(|page| self.remember_page(page)).transpose()?;
        call.opened_site().map_or(Ok(()), |host| self.remember_site(server, &host))
    }

    /// Fails if it is an outside page, since clicks on that would then pass as local ones.
    fn remember_page(&self, page: BrowserDestination) -> Result<(), FileError> {
        if page == BrowserDestination::Local && self.page_mark(BrowserDestination::Other).exists() {
            return Ok(());
        }
        let mark = self.page_mark(page);
        let noted = files::in_folder(&mark, || fs::write(&mark, "1\n"));
        if page == BrowserDestination::Local {
            return Ok(());
        }
        noted.map_err(FileError::on("write", &mark))?;
        files::remove(&self.page_mark(BrowserDestination::Local))
    }

    /// Fails if the last site would stay, since a yes for that would then cover clicks on this one.
    fn remember_site(&self, server: &str, host: &str) -> Result<(), FileError> {
        let mark = self.file("site");
        let noted = files::in_folder(&mark, || fs::write(&mark, format!("{server}\n{host}\n")));
        noted.or_else(|_| files::remove(&mark))
    }

    pub(crate) fn browsed_site(&self, server: &str) -> Option<String> {
        let text = files::read_text(&self.file("site"), MAX_SITE_BYTES).ok()?;
        let host = text.strip_prefix(server)?.strip_prefix('\n')?.strip_suffix('\n')?;
        (!host.is_empty()).then(|| host.to_owned())
    }

    /// Once another site has been open, a tab or the history may lead back to it.
    pub(crate) fn browses_only_here(&self) -> bool {
        self.page_mark(BrowserDestination::Local).exists()
            && !self.page_mark(BrowserDestination::Other).exists()
    }
}
