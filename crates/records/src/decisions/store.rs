//! A project's decisions folder on this machine.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use vetogate_policy::Policy;
use vetogate_sign::Digest;

use super::git::Git;
use super::{Decisions, Record, SIGNATURE, Sheet, Standard, Written, title};
use crate::files::{self, Keep};
use crate::text::markdown::Markdown;
use crate::{FileError, Grants, Places};

const MOST_BYTES: usize = 32 << 20;
const MOST_NAME_LETTERS: usize = 48;
/// How long a remote that could not be reached is left alone.
const RESPITE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone)]
pub struct Store<'a> {
    pub places: &'a Places,
    pub folder: PathBuf,
    /// The project's root, in the worktree at hand.
    pub root: PathBuf,
    /// The folder is outside the project, and other projects may share it.
    pub is_outside: bool,
}

impl<'a> Store<'a> {
    pub fn of(places: &'a Places, policy: &Policy, root: &Path) -> Self {
        let settings = policy.decisions();
        let is_outside = settings.is_outside();
        let folder = match is_outside {
            true => files::resolved(&settings.folder(&main_root(root))),
            false => settings.folder(root),
        };
        Self { places, folder, root: root.to_owned(), is_outside }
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
        // Whatever holds a whole home is no repository of that user's.
        let above_home =
            self.places.home.parent().filter(|_| self.folder.starts_with(&self.places.home));
        let mut folders = self.folder.ancestors().take_while(|it| Some(*it) != above_home);
        folders.find(|folder| folder.join(".git").exists())
    }

    fn git(&self) -> Git<'_> {
        Git { places: self.places, folder: &self.folder }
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

    pub fn read(&self) -> Result<Decisions, FileError> {
        let named = |path: PathBuf| {
            let name = path.file_name()?.to_str()?.to_owned();
            let is_ours = name.ends_with(SIGNATURE) || name.ends_with(".md");
            (is_ours && !name.starts_with('.'))
                .then(|| (name, files::read(&path, MOST_BYTES).unwrap_or_default()))
        };
        let mut all = Decisions::read(files::children(&self.folder)?.into_iter().filter_map(named));
        let (grants, now) = (Grants::new(self.places), Timestamp::now());
        let live = all.records.iter().filter(|it| it.grant().is_some_and(|it| now < it.expires));
        all.closed_here = live.map(|it| it.claim().id).filter(|id| grants.is_closed(*id)).collect();
        Ok(all)
    }

    /// Remembers which plans a signer has closed, so that no older checkout brings one back.
    pub fn note_closed(&self, all: &Decisions, bar: &Standard) {
        for record in all.records() {
            let id = record.claim().id;
            let is_news = record.grant().is_some_and(|grant| bar.now < grant.expires)
                && !all.closed_here.contains(&id)
                && all.closer_of(record).is_some_and(|closer| bar.verify(closer).is_ok());
            if is_news {
                // The record that closes it still does, and the next reading tries again.
                let _ = Grants::new(self.places).close(id);
            }
        }
    }

    /// The name for a new record: that of its sheet, unless that says something else by now.
    fn name_for(&self, record: &Record) -> String {
        let terms = record.terms();
        let is_own = |name: &&str| {
            let sheet = Markdown::read(&self.page(name)).ok().and_then(|it| Sheet::read(&it).ok());
            let text = terms.sections().iter().filter(|it| {
                ![title::SHEET, title::REPOSITORIES, title::SUPERSEDES].contains(&it.title.as_str())
            });
            !name.contains('/')
                && !self.signature(name).exists()
                && sheet.is_some_and(|sheet| sheet.sections.iter().eq(text))
        };
        if let Some(name) = terms.section(title::SHEET).filter(is_own) {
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
    pub fn enter(&self, mut record: Record) -> Result<Written, FileError> {
        record
            .closes()
            .into_iter()
            .try_for_each(|closed| Grants::new(self.places).close(closed))?;
        record.name = self.name_for(&record);
        self.append(&record)
    }

    /// Writes and commits a record, and pushes a separate repository. Doing it again adds nothing.
    /// The record counts once it is written, so what git could not do is only reported.
    pub fn append(&self, record: &Record) -> Result<Written, FileError> {
        let (page, signature) = (self.page(&record.name), self.signature(&record.name));
        if !signature.exists() {
            let text = record.signature().map_err(FileError::on("write", &signature))?;
            files::publish_text(self.bounds(), &page, &record.markdown())?;
            files::publish_text(self.bounds(), &signature, &text)?;
        }
        let trouble = self.top().and_then(|_| self.commit(record).err());
        Ok(Written { file: page, trouble })
    }

    fn commit(&self, record: &Record) -> Result<(), String> {
        let git = self.git();
        // Committed here, the record would vanish on switching to its own branch.
        if let Some(own) = record.terms().branch().filter(|_| !self.is_separate())
            && git.branch().is_none_or(|present| present != own)
            && git.has(&format!("refs/heads/{own}"))
        {
            return Err(format!("it is not committed: commit it on the branch {own}"));
        }
        let files = [format!("{}.md", record.name), format!("{}{SIGNATURE}", record.name)];
        let verb = if record.is_revocation() { "Revoke" } else { "Sign" };
        let reason = record.claim().reason.as_deref().unwrap_or_default();
        let message = format!("{verb} the {}: {}\n\n{reason}", record.kind(), record.title());
        let signer = record.signed_by.first().map_or("Vetogate", String::as_str);
        self.share(&files.each_ref().map(String::as_str), &message, signer)
    }

    /// Commits and pushes the versions of a project's policy, if the repository is a separate one.
    pub fn share_chain(&self, project: &str, signer: &str) -> Result<(), String> {
        let chain = format!("policy/{project}");
        if !self.is_separate() || !self.folder.join(&chain).exists() {
            return Ok(());
        }
        self.share(&[&chain], &format!("Sign the policy of {}", self.project_name()), signer)
    }

    /// Commits files of the folder, and pushes them if the repository is a separate one.
    pub fn share(&self, files: &[&str], message: &str, signer: &str) -> Result<(), String> {
        let _lock = self.lock().map_err(|error| error.to_string())?;
        let git = self.git();
        git.commit(files, message, signer).map_err(|why| format!("it is not committed: {why}"))?;
        match self.is_separate() {
            true => git.push().map_err(|why| format!("it is committed, but not pushed: {why}")),
            false => Ok(()),
        }
    }

    /// Brings a separate repository up to date, and returns whether anything came.
    pub fn fetch(&self) -> Result<bool, String> {
        if !self.is_separate() {
            return Ok(false);
        }
        let _lock = self.lock().map_err(|error| error.to_string())?;
        let failure = self.own_file("unreachable");
        let age = fs::metadata(&failure).and_then(|it| it.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age < RESPITE) {
            return Err(fs::read_to_string(&failure).unwrap_or_default());
        }
        let started = std::time::Instant::now();
        // Only a failure that kept the agent waiting is worth remembering.
        self.git().pull().inspect_err(|why| {
            if started.elapsed() > Duration::from_secs(5) {
                let _ = files::replace(&failure, why.as_bytes(), Keep::AsCache);
            }
        })
    }

    /// Whether a separate repository has commits that its remote lacks.
    pub fn is_ahead(&self) -> bool {
        let count = || self.git().run(&["rev-list", "--count", "@{upstream}..HEAD"]);
        self.is_separate() && count().is_ok_and(|count| count != "0")
    }

    /// The author's and the committer's address of each commit that changed a draft. `None`
    /// unless it is committed just as it is.
    pub fn committers(&self, name: &str) -> Option<Vec<String>> {
        let (git, file) = (self.git(), format!("{name}.md"));
        // The texts are compared, since the index can be told to overlook a change.
        let committed =
            files::plain(git.run(&["cat-file", "blob", &format!("HEAD:./{file}")]).ok()?);
        let present = files::plain(files::read_text(&self.page(name), MOST_BYTES).ok()?);
        (committed == present.trim_end()).then_some(())?;
        let addresses = git.run(&["log", "--format=%ae%n%ce", "--", &file]).ok()?;
        Some(addresses.lines().map(str::to_lowercase).collect())
    }

    fn lock(&self) -> Result<fs::File, FileError> {
        files::lock(&self.own_file("lock"))
    }

    fn own_file(&self, ending: &str) -> PathBuf {
        let folder = Digest::of(self.folder.as_os_str().as_encoded_bytes());
        self.places.state.join(format!("decisions/{folder}.{ending}"))
    }
}

/// The project's root in the main worktree, from which a path such as `../brain` is meant.
pub(crate) fn main_root(root: &Path) -> PathBuf {
    let in_main = || {
        let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
        let pointer = files::read_text(&top.join(".git"), 8192).ok()?;
        let own = files::resolved(&top.join(pointer.strip_prefix("gitdir: ")?.trim_end()));
        let shared = own.parent().filter(|it| it.ends_with(".git/worktrees"))?.parent()?;
        Some(shared.parent()?.join(root.strip_prefix(top).ok()?).components().collect())
    };
    in_main().unwrap_or_else(|| root.to_owned())
}

/// "2027-01-02-add-refunds", with the day in UTC.
pub fn dated_name(time: Timestamp, title: &str) -> String {
    let title: String = title.to_lowercase().chars().take(MOST_NAME_LETTERS).collect();
    let words = title.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(TimeZone::UTC.to_datetime(time).date().to_string(), |name, word| name + "-" + word)
}
