//! Facts about the real machine, fetched when first asked for.

mod git;
mod index;
mod repository;
mod status;
#[cfg(test)]
mod tests;
mod trees;

use std::cell::{OnceCell, RefCell};
use std::fs::{self, FileType};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_authority::decisions::{PlanRequirements, Records};
use vetogate_authority::plans::current_branch;
use vetogate_authority::{Authority, project_at};
use vetogate_broker::CALLER_PREFIX;
use vetogate_effects::{
    Caller, Change, Entry, Facts, FileState, GitQuestion, MAX_TEXT_BYTES, Repository, Subagent,
};
use vetogate_sys::{Checkout, Disk, Memo, System, files, hex};

use crate::Identity;
use crate::session::{Ownership, Session, blob_of};
use git::Git;
pub(crate) use status::Committed;

/// The least room that a policy can give a copy.
const LARGEST_DRAFT: u64 = 1_000_000;

/// One look at the machine: it is meant to last for one call.
pub struct DiskFacts<'a> {
    pub(crate) system: &'a System,
    session: Option<&'a Session>,
    identity: Option<&'a Identity>,
    git: Git<'a>,
    pub(crate) disk: Disk<'a>,
    branches: Memo<Option<String>>,
    indexes: Memo<Option<Rc<[index::Indexed]>>>,
    trees: Memo<Option<Rc<trees::Tree>>>,
    /// By the root of each project.
    pub(crate) decisions: Memo<Option<Rc<(Records, PlanRequirements)>>>,
    ownership: OnceCell<Ownership>,
    /// The files whose whole text has been asked for.
    texts: RefCell<Vec<PathBuf>>,
}

impl<'a> DiskFacts<'a> {
    pub fn new(system: &'a System, session: Option<&'a Session>) -> Self {
        Self {
            system,
            session,
            identity: None,
            git: Git::new(system),
            disk: Disk::new(system),
            branches: Memo::default(),
            indexes: Memo::default(),
            trees: Memo::default(),
            decisions: Memo::default(),
            ownership: OnceCell::new(),
            texts: RefCell::default(),
        }
    }

    /// The facts for a call that this agent makes.
    pub fn seen_by(self, identity: &'a Identity) -> Self {
        Self { identity: Some(identity), ..self }
    }

    /// Runs `work`, and also returns the files whose text it asked for.
    pub(crate) fn noting_texts<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<PathBuf>) {
        self.texts.take();
        (work(), self.texts.take())
    }

    pub(crate) fn resolved(&self, path: &Path) -> PathBuf {
        self.disk.resolved(path)
    }

    pub(crate) fn checkout_at(&self, root: &Path) -> Option<Rc<Checkout>> {
        self.disk.checkout_at(root)
    }

    pub fn checkout_of(&self, path: &Path) -> Option<Rc<Checkout>> {
        self.disk.checkout_of(path)
    }

    /// `None` when git cannot say.
    pub(crate) fn committed(&self, path: &Path) -> Option<Committed> {
        let Some(checkout) = self.checkout_of(path) else { return Some(Committed::Nothing) };
        Some(self.git.status(&checkout.root)?.committed(path))
    }

    /// `None` for a file that is as `HEAD` has it.
    pub(crate) fn state_of(&self, path: &Path) -> Option<FileState> {
        let status = self.checkout_of(path).and_then(|checkout| self.git.status(&checkout.root));
        status.map_or(Some(FileState::Untracked), |status| status.state_of(path))
    }

    /// Whether the file is as `HEAD` has it, and no commit has changed it since that moment.
    pub(crate) fn is_committed_since_before(&self, path: &Path, moment: jiff::Timestamp) -> bool {
        let later_commits = |checkout: Rc<Checkout>| {
            let since = format!("--since=@{}", moment.as_second() + 1);
            let arguments = ["--literal-pathspecs", "log", "-1", &since, "--", path.to_str()?];
            self.run_git(&checkout.root, &arguments, b"")
        };
        self.state_of(path).is_none()
            && self.checkout_of(path).and_then(later_commits) == Some(vec![])
    }

    pub fn run_git(&self, root: &Path, arguments: &[&str], input: &[u8]) -> Option<Vec<u8>> {
        self.git.run(root, arguments, input).ok()
    }

    fn index(&self, root: &Path) -> Option<Rc<[index::Indexed]>> {
        self.indexes.get(root, || {
            let bytes =
                files::read(&self.checkout_at(root)?.index_file(), index::MAX_BYTES).ok()?;
            index::entries(&bytes).map(Rc::from)
        })
    }

    fn ownership(&self) -> Option<&Ownership> {
        self.session.map(|session| self.ownership.get_or_init(|| Ownership::of(session)))
    }

    pub(crate) fn branch(&self, checkout: &Checkout) -> Option<String> {
        self.branches.get(&checkout.root, || current_branch(self.system, checkout))
    }
}

impl Facts for DiskFacts<'_> {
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

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.disk.file_type(path).ok().map(entry_of)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        (self.entry(path)? == Entry::Link).then(|| fs::read_link(path).ok())?
    }

    fn bytes(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        // Merely opening a pipe or a device can have an effect.
        let entry = self.entry(path)?;
        let is_file = entry == Entry::File || (entry == Entry::Link && path.is_file());
        if is_file && limit > MAX_TEXT_BYTES {
            self.texts.borrow_mut().push(path.to_owned());
        }
        is_file.then(|| files::read(path, limit).ok())?
    }

    fn list(&self, folder: &Path) -> Vec<(String, Entry)> {
        let named = |child: fs::DirEntry| {
            let name = child.file_name().to_string_lossy().into_owned();
            Some((name, entry_of(child.file_type().ok()?)))
        };
        let children = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = children.filter_map(named).collect();
        entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        entries
    }

    fn repository(&self, path: &Path) -> Option<Repository> {
        let checkout = self.checkout_of(path)?;
        Some(Repository { root: checkout.root.clone(), branch: self.branch(&checkout) })
    }

    fn changes(&self, root: &Path) -> Option<Rc<[Change]>> {
        self.checkout_at(root)?;
        Some(self.git.status(root)?.changes.clone())
    }

    fn indexed(&self, root: &Path) -> Option<Vec<PathBuf>> {
        Some(self.index(root)?.iter().map(|(name, _)| root.join(name)).collect())
    }

    fn is_committed(&self, path: &Path) -> bool {
        let tree = self.checkout_of(path).and_then(|it| self.tree_at(&it.root, "HEAD"));
        tree.is_some_and(|tree| tree.contains_key(path))
    }

    fn is_in_index(&self, path: &Path) -> bool {
        let indexed_blob = || {
            let root = &self.checkout_of(path)?.root;
            let (index, name) = (self.index(root)?, path.strip_prefix(root).ok()?.as_os_str());
            let place = index.binary_search_by(|(other, _)| other.as_os_str().cmp(name)).ok()?;
            Some(hex(index.get(place)?.1))
        };
        indexed_blob().is_some_and(|blob| blob_of(path, self) == Some(blob))
    }

    fn git(&self, root: &Path, question: GitQuestion<'_>) -> Option<Vec<String>> {
        self.checkout_at(root)?;
        self.git.answer(root, question)
    }

    fn caller(&self) -> Caller {
        match (self.identity, self.session) {
            (Some(identity), Some(session)) => session.agents(self.system).caller(identity),
            (identity, _) => identity.map(Identity::caller).unwrap_or_default(),
        }
    }

    fn subagents(&self) -> Vec<Subagent> {
        self.session.map(|session| session.agents(self.system).subagents()).unwrap_or_default()
    }

    fn is_accounted_for(&self, root: &Path, path: &Path) -> bool {
        crate::opaque::is_accounted_for(self, root, path)
    }

    fn browses_only_here(&self) -> bool {
        self.session.is_some_and(Session::browses_only_here)
    }

    fn is_agents_own(&self, path: &Path) -> bool {
        self.ownership().is_some_and(|ownership| ownership.covers(path, self))
    }

    fn is_agents_creation(&self, path: &Path) -> bool {
        self.ownership().is_some_and(|ownership| ownership.created(path))
    }

    fn is_earlier_draft(&self, path: &Path) -> bool {
        let fits = fs::metadata(path).is_ok_and(|file| file.len() <= LARGEST_DRAFT);
        let is_approved = || {
            let project = project_at(self.system, path.parent()?).ok()??;
            let name = path.strip_prefix(project.root.as_ref()?).ok()?;
            Authority::of(self.system, &project).ok()?.has_approved_item(name).ok()
        };
        fits && Ownership::across_sessions(self.system, path).created(path)
            && is_approved() == Some(false)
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
