//! A project's decisions folder on this machine.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use vetogate_policy::Policy;
use vetogate_sys::{Clock, FileError, Id, System, files, main_root};
use vetogate_text::markdown::Markdown;

use super::{PlanRequirements, Record, Records, SIGNATURE, Sheet, title};
use crate::store::Tallies;

pub(super) const MOST_BYTES: usize = 32 << 20;
const MOST_NAME_LETTERS: usize = 48;

#[derive(Debug, Clone)]
pub struct RecordStore<'a> {
    pub system: &'a System,
    pub folder: PathBuf,
    /// The project's root, in the worktree at hand.
    pub root: PathBuf,
    /// The folder is outside the project, and other projects may share it.
    pub is_outside: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WrittenRecord {
    pub file: PathBuf,
    /// What git could not do.
    pub trouble: Option<String>,
}

impl<'a> RecordStore<'a> {
    pub fn of(system: &'a System, policy: &Policy, root: &Path) -> Self {
        let settings = policy.decisions();
        let is_outside = settings.is_outside();
        let folder = match is_outside {
            true => files::resolved(&settings.folder(&main_root(root))),
            false => settings.folder(root),
        };
        Self { system, folder, root: root.to_owned(), is_outside }
    }

    /// The project's name in a sheet: that of its folder, whichever worktree is at hand.
    pub fn project_name(&self) -> String {
        main_root(&self.root).file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The top of the git repository that holds the folder, unless that is the project's own.
    pub fn repository(&self) -> Option<&Path> {
        let holds =
            |top: &Path| self.root.starts_with(top) || main_root(&self.root).starts_with(top);
        self.top().filter(|top| !holds(top))
    }

    /// Whether it is fetched and pushed. A repository inside the project is not, since an agent
    /// could have made it, with a remote of its own choosing.
    pub fn is_separate(&self) -> bool {
        self.is_outside && self.repository().is_some()
    }

    fn top(&self) -> Option<&Path> {
        // A repository at or above the home folder is never the decisions repository.
        let above_home =
            self.system.home.parent().filter(|_| self.folder.starts_with(&self.system.home));
        let mut folders = self.folder.ancestors().take_while(|it| Some(*it) != above_home);
        folders.find(|folder| folder.join(".git").exists())
    }

    pub fn page(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.md"))
    }

    pub fn signature(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{SIGNATURE}"))
    }

    /// The Markdown and the signature file of one record.
    pub fn bytes_of(&self, name: &str) -> Option<[Vec<u8>; 2]> {
        let read = |path: PathBuf| files::read(&path, MOST_BYTES).ok();
        Some([read(self.page(name))?, read(self.signature(name))?])
    }

    pub fn read(&self) -> Result<Records, FileError> {
        Ok(self.read_files(self.file_names()?))
    }

    pub(super) fn file_names(&self) -> Result<Vec<String>, FileError> {
        let name = |path: PathBuf| path.file_name()?.to_str().map(str::to_owned);
        let names = files::children(&self.folder)?.into_iter().filter_map(name);
        let is_ours = |name: &String| name.ends_with(SIGNATURE) || name.ends_with(".md");
        Ok(names.filter(|name| is_ours(name) && !name.starts_with('.')).collect())
    }

    pub(super) fn read_files(&self, names: Vec<String>) -> Records {
        let with_bytes = |name: String| {
            let bytes = files::read(&self.folder.join(&name), MOST_BYTES);
            (name, bytes.unwrap_or_default())
        };
        let mut all = Records::read(names.into_iter().map(with_bytes));
        let (tallies, now) = (Tallies::new(self.system), self.system.now());
        for record in all.records.iter().filter(|it| it.grant().is_some_and(|it| now < it.expires))
        {
            let id = record.claim().id;
            if !tallies.get(id).is_ok_and(|tally| !tally.revoked) {
                all.closed_here.insert(id);
            }
        }
        all
    }

    /// Remembers which plans a signer has closed, so that no older checkout brings one back.
    pub fn note_closed(&self, all: &Records, requirements: &PlanRequirements) {
        for record in all.records() {
            let id = record.claim().id;
            let is_live = record.grant().is_some_and(|grant| requirements.now < grant.expires)
                && !all.closed_here.contains(&id);
            if let Some(closer) =
                all.closer_of(record).filter(|it| is_live && requirements.verify(it).is_ok())
            {
                // The record that closes it still does, and the next reading tries again.
                let _ = self.close(id, closer);
            }
        }
    }

    fn close(&self, id: Id, closer: &Record) -> Result<(), FileError> {
        let tallies = Tallies::new(self.system);
        let _lock = tallies.lock()?;
        tallies.update(id, |tally| {
            tally.superseded |= !tally.revoked && !closer.is_revocation();
            tally.revoked = true;
        })
    }

    /// The name for a new record: that of its sheet, unless that says something else by now.
    fn name_for(&self, record: &Record) -> String {
        let terms = record.terms();
        let is_own = |name: &&str| {
            let sheet = files::parse_text(&self.page(name), Markdown::MOST_BYTES, Markdown::parse)
                .ok()
                .and_then(|it| Sheet::read(&it).ok());
            let text = terms.sections().iter().filter(|it| {
                ![title::SHEET, title::REPOSITORIES, title::SUPERSEDES].contains(&it.title.as_str())
            });
            !name.contains('/')
                && !self.signature(name).exists()
                && sheet.is_some_and(|sheet| sheet.sections.iter().eq(text))
        };
        // A process that was killed may have put the record in place of the sheet already.
        let is_begun = |name: &&str| {
            let text = |path: PathBuf| files::read_text(&path, MOST_BYTES).ok();
            !name.contains('/')
                && text(self.page(name)) == Some(record.markdown())
                && text(self.signature(name)).is_none_or(|it| record.signature().ok() == Some(it))
        };
        if let Some(name) = terms.section(title::SHEET).filter(|it| is_own(it) || is_begun(it)) {
            return name.to_owned();
        }
        let kind =
            if record.is_revocation() { "revoked".into() } else { record.kind().to_string() };
        let name = dated_name(record.made(), &format!("{kind} {}", record.title()));
        format!("{name}-{:.8}", record.claim().id.to_string())
    }

    /// What a file of the folder must stay in, with links followed.
    pub fn bounds(&self) -> &Path {
        if self.is_outside { &self.folder } else { &self.root }
    }

    /// Closes what a verified record ends, then names and appends it.
    pub fn enter(&self, mut record: Record) -> Result<WrittenRecord, FileError> {
        record.closes().into_iter().try_for_each(|closed| self.close(closed, &record))?;
        record.name = self.name_for(&record);
        self.append(&record)
    }

    /// Writes and commits a record, and pushes a separate repository. Doing it again adds nothing.
    /// The record counts once it is written, so what git could not do is only reported.
    pub fn append(&self, record: &Record) -> Result<WrittenRecord, FileError> {
        let (page, signature) = (self.page(&record.name), self.signature(&record.name));
        if !signature.exists() {
            let text = record.signature().map_err(FileError::on("write", &signature))?;
            files::publish_text(self.bounds(), &page, &record.markdown())?;
            files::publish_text(self.bounds(), &signature, &text)?;
        }
        let trouble = self.top().and_then(|_| self.commit(record).err());
        Ok(WrittenRecord { file: page, trouble })
    }
}

/// An inode and the time of its last change, in nanoseconds.
pub(super) type Stamp = (u64, i128);

/// `None` while the change is so recent that the next could get the same time.
pub(super) fn settled_stamp(path: &Path) -> Option<Stamp> {
    const SECOND: i128 = 1_000_000_000;
    let found = fs::metadata(path).ok()?;
    let changed = i128::from(found.ctime()) * SECOND + i128::from(found.ctime_nsec());
    let tick = if found.ctime_nsec() == 0 { 2 * SECOND } else { SECOND / 50 };
    (Clock::real().now().as_nanosecond() > changed + tick).then_some((found.ino(), changed))
}

/// "2027-01-02-add-refunds", with the day in UTC.
pub fn dated_name(time: Timestamp, title: &str) -> String {
    let title: String = title.to_lowercase().chars().take(MOST_NAME_LETTERS).collect();
    let words = title.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(TimeZone::UTC.to_datetime(time).date().to_string(), |name, word| name + "-" + word)
}
