//! The decisions folder in git: committing, pushing and fetching.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use vetogate_sys::files::{self, Keep};
use vetogate_sys::{Digest, FileError, Git, Lock};
use vetogate_text::plain;

use super::git::Repository;
use super::store::MOST_BYTES;
use super::{Record, RecordStore, SIGNATURE, is_trunk};

/// How long a remote that could not be reached is left alone.
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// How long a plan is relied on before the remote is asked whether someone has revoked it.
const FETCH_EVERY: Duration = Duration::from_mins(5);
/// The holder of the lock may be waiting for the remote.
const LOCK_TIMEOUT: Duration = Duration::from_secs(20);

impl RecordStore<'_> {
    fn git(&self) -> Repository<'_> {
        Repository(Git::online(self.system, &self.folder))
    }

    pub(super) fn commit(&self, record: &Record) -> Result<(), String> {
        let git = self.git();
        // Committed elsewhere, a plan would vanish on switching to its own branch. A revocation
        // counts for every branch from the base that they are merged into.
        let serves = |present: String, own: &str| {
            present == own || (record.is_revocation() && is_trunk(&present))
        };
        if let Some(own) = record.terms().branch().filter(|_| !self.is_separate())
            && !git.branch().is_some_and(|present| serves(present, own))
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
        // If this fails, the repository is merely fetched more often.
        let _ = files::replace(&self.own_file("fetched"), b"", Keep::AsCache);
        if self.is_younger(&failure, RETRY_AFTER) {
            return Err(fs::read_to_string(&failure).unwrap_or_default());
        }
        let started = Instant::now();
        // Only a slow failure is cached, since a quick one costs little to repeat.
        self.git().pull().inspect_err(|why| {
            if started.elapsed() > Duration::from_secs(5) {
                let _ = files::replace(&failure, why.as_bytes(), Keep::AsCache);
            }
        })
    }

    /// Whether a repository outside the project has gone too long without a fetch.
    pub fn is_stale(&self) -> bool {
        self.is_outside && !self.is_younger(&self.own_file("fetched"), FETCH_EVERY)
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
        let committed = plain(git.run(&["cat-file", "blob", &format!("HEAD:./{file}")]).ok()?);
        let present = plain(files::read_text(&self.page(name), MOST_BYTES).ok()?);
        (committed == present.trim_end()).then_some(())?;
        let addresses = git.run(&["log", "--format=%ae%n%ce", "--", &file]).ok()?;
        Some(addresses.lines().map(str::to_lowercase).collect())
    }

    fn lock(&self) -> Result<Lock, FileError> {
        Lock::take_within(&self.own_file("lock"), LOCK_TIMEOUT)
    }

    fn own_file(&self, ending: &str) -> PathBuf {
        let folder = Digest::of(self.folder.as_os_str().as_encoded_bytes());
        self.system.state.decisions().join(format!("{folder}.{ending}"))
    }

    fn is_younger(&self, file: &Path, limit: Duration) -> bool {
        let changed = fs::metadata(file).and_then(|it| it.modified()).ok();
        changed.and_then(|time| self.system.clock.age_of(time)).is_some_and(|age| age < limit)
    }
}
