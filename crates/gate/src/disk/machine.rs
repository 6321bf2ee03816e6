//! Answers the analysis's questions from the disk and from git.

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use vetogate_broker::CALLER_PREFIX;
use vetogate_effects::{
    Change, Entry, GitQuestion, MAX_TEXT_BYTES, MachineFacts, Unknown, WorkTree,
};
use vetogate_sys::{Checkout, Disk, Memo, System, files, is_out_of_reach};

use super::blob::blob_of;
use super::listings::Listings;
use super::lossy::on_disk;
use super::spelling::Speller;
use super::status::{Committed, Status};
use super::trees::{self, Tree};
use super::work_trees::WorkTrees;
use super::{changes, index};

/// One look at the machine: it is meant to last for one call.
pub struct DiskFacts<'a> {
    pub(crate) system: &'a System,
    work_trees: WorkTrees<'a>,
    pub(crate) disk: Rc<Disk<'a>>,
    pub(crate) speller: Rc<Speller>,
    listings: Listings,
    trees: Memo<Result<Option<Rc<Tree>>, Unknown>>,
    /// The files whose whole text has been asked for.
    texts: RefCell<Vec<PathBuf>>,
}

impl<'a> DiskFacts<'a> {
    pub fn new(system: &'a System) -> Self {
        let (listings, trees, texts) = Default::default();
        let (disk, speller) = (Rc::new(Disk::new(system)), Rc::<Speller>::default());
        Self {
            system,
            work_trees: WorkTrees::new(disk.clone(), speller.clone()),
            disk,
            speller,
            listings,
            trees,
            texts,
        }
    }

    /// Runs `work`, and also returns the files whose text it asked for.
    pub(crate) fn noting_texts<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<PathBuf>) {
        self.texts.take();
        (work(), self.texts.take())
    }

    pub(crate) fn resolved(&self, path: &Path) -> PathBuf {
        self.disk.resolved(path)
    }

    pub fn checkout_of(&self, path: &Path) -> Option<Rc<Checkout>> {
        self.disk.checkout_of(path)
    }

    fn find_checkout_of(&self, path: &Path) -> Result<Option<Rc<Checkout>>, Unknown> {
        let folder = path.parent().filter(|_| self.listings.entry(path) == Some(Entry::File));
        self.disk
            .find_checkout_of(folder.unwrap_or(path))
            .map_err(|error| Unknown::about("which repository holds", path, error))
    }

    /// The status of at least this path, and the path that it is complete for.
    fn status_near<'p>(
        &self,
        checkout: &'p Checkout,
        path: &'p Path,
    ) -> Result<(Rc<Status>, &'p Path), Unknown> {
        let is_part = path != checkout.root && path.starts_with(&checkout.root);
        // A name that is not UTF-8 is known here only by its likeness.
        let is_plain = path.to_str().is_some_and(|it| !it.contains(char::REPLACEMENT_CHARACTER));
        if is_part && is_plain && self.work_trees.may_look_at_part(checkout) {
            if self.work_trees.shortcuts.is_clean(checkout, path, || blob_of(path, self)) {
                return Ok((Rc::new(Status::of(Vec::new())), path));
            }
            // Git may hold a name that is not ASCII in another Unicode form, and find nothing.
            if index::is_large(checkout) && path.as_os_str().is_ascii() {
                return Ok((self.work_trees.status_of(checkout, path)?, path));
            }
        }
        Ok((self.work_trees.status(checkout)?, &checkout.root))
    }

    pub(crate) fn committed(&self, path: &Path) -> Result<Committed, Unknown> {
        let Some(checkout) = self.find_checkout_of(path)? else { return Ok(Committed::Nothing) };
        Ok(self.status_near(&checkout, path)?.0.committed(path))
    }

    /// `None` if git fails.
    pub fn run_git(&self, root: &Path, arguments: &[&str], input: &[u8]) -> Option<Vec<u8>> {
        self.work_trees.git.run(root, arguments, input).ok()
    }

    /// `None` if there is no such revision.
    pub(crate) fn tree_at(&self, root: &Path, revision: &str) -> Result<Option<Rc<Tree>>, Unknown> {
        self.trees.get(root.join(revision), || trees::read(&self.work_trees.git, root, revision))
    }

    /// The file's content in the last commit.
    pub(crate) fn at_head(&self, path: &Path) -> Result<Option<Rc<[u8]>>, Unknown> {
        let Some(checkout) = self.find_checkout_of(path)? else { return Ok(None) };
        let read = |stored| self.work_trees.shortcuts.contents(&checkout, stored);
        match self.work_trees.shortcuts.committed(&checkout, path).map(|found| found.map(read)) {
            Some(None) => return Ok(None),
            Some(Some(Some(bytes))) => return Ok(Some(bytes.into())),
            _ => {}
        }
        let tree = self.tree_at(&checkout.root, "HEAD")?;
        let blob = tree.as_ref().and_then(|tree| tree.get(path));
        blob.map(|blob| self.work_trees.git.output(&checkout.root, &["cat-file", "blob", blob]))
            .transpose()
    }
}

impl MachineFacts for DiskFacts<'_> {
    fn home(&self) -> &Path {
        &self.system.home
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value =
            std::env::var_os(format!("{CALLER_PREFIX}{name}")).or_else(|| std::env::var_os(name));
        value.map(|value| value.to_string_lossy().into_owned())
    }

    fn variable_names(&self) -> Vec<String> {
        let names = std::env::vars_os().map(|(name, _)| name);
        names
            .map(|name| name.to_string_lossy().trim_start_matches(CALLER_PREFIX).to_owned())
            .collect()
    }

    fn date(&self, format: &str, is_utc: bool) -> Option<String> {
        let zone = if is_utc { TimeZone::UTC } else { TimeZone::system() };
        strtime::format(format, &self.system.now().to_zoned_datetime(zone)).ok()
    }

    fn entry(&self, path: &Path) -> Result<Option<Entry>, Unknown> {
        if let Some(entry) = self.listings.entry(path) {
            return Ok(Some(entry));
        }
        let path = &*on_disk(path);
        found("what is at", path, self.disk.file_type(path).map(entry_of).map_err(io::Error::from))
    }

    fn stored_name(&self, path: &Path) -> Result<Option<OsString>, Unknown> {
        // A name that is not UTF-8 comes from a listing, and so is spelled right.
        if on_disk(path) == path { self.speller.name(&self.disk, path) } else { Ok(None) }
    }

    fn ignores_case(&self, folder: &Path) -> bool {
        self.speller.is_known_to_ignore_case(folder)
    }

    fn link_target(&self, path: &Path) -> Result<Option<PathBuf>, Unknown> {
        match self.entry(path)? {
            Some(Entry::Link) => found("the target of", path, fs::read_link(on_disk(path))),
            _ => Ok(None),
        }
    }

    fn bytes(&self, path: &Path, limit: usize) -> Result<Option<Vec<u8>>, Unknown> {
        let path = &*on_disk(path);
        // Merely opening a pipe or a device can have an effect.
        let is_file = match self.entry(path)? {
            Some(Entry::Link) => {
                found("what is at", path, fs::metadata(path))?.is_some_and(|it| it.is_file())
            }
            entry => entry == Some(Entry::File),
        };
        if is_file && limit > MAX_TEXT_BYTES {
            self.texts.borrow_mut().push(path.to_owned());
        }
        if is_file { found("what is in", path, files::read(path, limit)) } else { Ok(None) }
    }

    fn list(&self, folder: &Path) -> Result<Vec<(String, Entry)>, Unknown> {
        let (folder, mut entries) = (&*on_disk(folder), Vec::new());
        for child in found("what is in", folder, fs::read_dir(folder))?.into_iter().flatten() {
            let named = child.and_then(|it| {
                Ok((it.file_name().to_string_lossy().into_owned(), entry_of(it.file_type()?)))
            });
            entries.extend(found("what is in", folder, named)?);
        }
        entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        self.listings.note(folder, &entries);
        Ok(entries)
    }

    fn repository(&self, path: &Path) -> Result<Option<WorkTree>, Unknown> {
        Ok(self.find_checkout_of(path)?.map(|checkout| self.work_trees.describe(&checkout)))
    }

    fn used_by_git(&self, folder: &Path) -> Result<Option<WorkTree>, Unknown> {
        Ok(self.work_trees.holding(folder)?.map(|checkout| self.work_trees.describe(&checkout)))
    }

    fn changes(&self, root: &Path) -> Result<Rc<[Change]>, Unknown> {
        Ok(self.changes_near(root, root)?.0)
    }

    fn changes_near(&self, root: &Path, path: &Path) -> Result<(Rc<[Change]>, PathBuf), Unknown> {
        let Some(checkout) = self.work_trees.at(root).ok().flatten() else {
            return Err(Unknown::about("what is uncommitted in", root, "it is no work tree"));
        };
        let (status, covered) = self.status_near(&checkout, path)?;
        Ok((status.changes.clone(), covered.to_owned()))
    }

    fn git(&self, root: &Path, question: GitQuestion<'_>) -> Result<Option<Vec<String>>, Unknown> {
        // This spares `git add … && git commit` a run of git.
        if question == GitQuestion::StagedPatch && self.staged(root).is_some_and(|it| it.is_empty())
        {
            return Ok(Some(Vec::new()));
        }
        self.work_trees.answer(self, root, question)
    }

    fn may_assume_unchanged(&self, root: &Path) -> bool {
        let checkout = self.work_trees.at(root).ok().flatten();
        checkout.is_none_or(|checkout| changes::may_assume_unchanged(&checkout))
    }

    fn is_committed(&self, path: &Path) -> Result<bool, Unknown> {
        let Some(checkout) = self.find_checkout_of(path)? else { return Ok(false) };
        if let Some(found) = self.work_trees.shortcuts.committed(&checkout, path) {
            return Ok(found.is_some());
        }
        Ok(self.tree_at(&checkout.root, "HEAD")?.is_some_and(|tree| tree.contains_key(path)))
    }

    fn committed_text(&self, path: &Path) -> Result<Option<String>, Unknown> {
        Ok(self.at_head(path)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn indexed(&self, root: &Path) -> Option<Vec<PathBuf>> {
        self.work_trees.shortcuts.indexed(&*self.disk.checkout_at(root)?)
    }

    fn staged(&self, root: &Path) -> Option<Rc<[Change]>> {
        self.work_trees.shortcuts.staged(&*self.disk.checkout_at(root)?)
    }

    fn is_in_index(&self, path: &Path) -> bool {
        let indexed_blob =
            || self.work_trees.shortcuts.indexed_blob(&*self.checkout_of(path)?, path);
        indexed_blob().is_some_and(|blob| blob_of(path, self) == Some(blob))
    }
}

/// Tells "there is none" from "it could not be found out".
fn found<T>(question: &str, path: &Path, result: io::Result<T>) -> Result<Option<T>, Unknown> {
    match result {
        // The kernel's own files come and go, and many fail to be read in ways of their own.
        Err(error)
            if !is_out_of_reach(error.kind())
                && !path.starts_with("/proc")
                && !path.starts_with("/sys") =>
        {
            Err(Unknown::about(question, path, error))
        }
        result => Ok(result.ok()),
    }
}

fn entry_of(kind: FileType) -> Entry {
    match kind {
        _ if kind.is_file() => Entry::File,
        _ if kind.is_dir() => Entry::Folder,
        _ if kind.is_symlink() => Entry::Link,
        _ if kind.is_block_device() => Entry::BlockDevice,
        _ => Entry::Special,
    }
}
