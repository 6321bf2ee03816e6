//! Reads a project, with its worktrees and their repositories, into a [`State`].

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use vetogate_sys::{Checkout, System, files, upwards};

use crate::checkouts::{Checkouts, Opened};
use crate::error::Result;
use crate::git::{self, OWN_FILES, Repository, SHARED_FILES, Worktree};
use crate::lookup::Lookup;
use crate::objects::Objects;
use crate::room::{Limits, Room};
use crate::scan::{Context, Scan};
use crate::stamp::Moment;
use crate::state::{Root, State};
use crate::tree::Node;

/// More threads than this take longer to start than they save.
const MAX_THREADS: usize = 4;
/// Enough for the deepest folder that a path can name.
const STACK_BYTES: usize = 32 << 20;

pub struct Capture<'a> {
    pub system: &'a System,
    pub objects: &'a Objects,
    pub limits: Limits,
    pub project: &'a Path,
    /// The last whole state.
    pub earlier: &'a State,
    /// When that one and this one were begun.
    pub last_began: Moment,
    pub began: Moment,
    pub deadline: Instant,
    pub verifies: bool,
}

impl Capture<'_> {
    /// `worktree` is the project's folder in the worktree at hand. Without one, only what is
    /// named is read.
    pub fn run(&self, worktree: Option<&Path>, named: &[PathBuf]) -> Result<State> {
        let Self { system, objects, earlier, last_began, began, deadline, verifies, .. } = *self;
        let nothing = State::default();
        let known = if verifies && !self.has_packs() { &nothing } else { earlier };
        let opened = Default::default();
        let checkouts = Checkouts { system, objects, earlier: known, began, deadline, opened };
        let scan = Scan {
            objects,
            room: Room::new(self.limits, earlier.stored_bytes(), system.state.path()),
            checkouts: &checkouts,
            own_folder: files::resolved(system.state.path()),
            last_began,
            deadline,
            verifies,
            files: 0.into(),
        };
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(MAX_THREADS));
        pool.stack_size(STACK_BYTES).build()?.install(|| {
            let mut state = State { project: self.project.to_owned(), ..State::default() };
            if let Some(worktree) = worktree {
                state.is_whole = true;
                state.trees = self.trees(&scan, worktree)?;
            }
            let mut known = Lookup::new(objects, if state.is_whole { &state } else { earlier });
            for path in named {
                let known = known.node(path).ok().flatten();
                let is_held =
                    |it: &Node| it.totals().not_kept == 0 && !matches!(it, Node::ToolFolder(_));
                let node = match known {
                    Some(node) if state.is_whole && is_held(&node) => Some(node),
                    _ if path.ancestors().skip(1).any(|it| it.ends_with(".git")) => continue,
                    _ => scan.root(
                        path,
                        known.as_ref(),
                        Context { is_named: true, ..Context::default() },
                    )?,
                };
                state.named.push(Root { path: path.clone(), node });
            }
            self.add_repositories(&scan, &mut state)?;
            Ok(state)
        })
    }

    /// Whether the store still has the git objects that the last snapshot put there.
    fn has_packs(&self) -> bool {
        let mut ahead = Vec::from_iter(self.earlier.histories.iter().filter_map(|it| it.pack));
        while let Some(next) = ahead.pop() {
            match self.objects.get(next) {
                Ok(pack) if self.objects.footprint(&pack.data) > 0 => ahead.extend(pack.earlier),
                _ => return false,
            }
        }
        true
    }

    fn trees(&self, scan: &Scan<'_>, worktree: &Path) -> Result<Vec<Root>> {
        let mut trees: Vec<Root> = Vec::new();
        for path in self.tops(worktree) {
            if trees.last().is_some_and(|outer| path.starts_with(&outer.path)) {
                continue;
            }
            let earlier = self.earlier.trees.iter().find(|it| it.path == path);
            let checkout = self.checkout_around(&path);
            let own = checkout.map(|it| scan.checkouts.open(&it.root)).transpose()?.flatten();
            let at = Context { worktree: own.as_deref(), ..Context::default() };
            let node = scan.root(&path, earlier.and_then(|it| it.node.as_ref()), at)?;
            trees.extend(node.is_some().then_some(Root { path, node }));
        }
        Ok(trees)
    }

    /// The project's folder in every worktree. One that git has lost track of still holds work.
    fn tops(&self, worktree: &Path) -> BTreeSet<PathBuf> {
        let mut tops = BTreeSet::from([self.project, worktree].map(Path::to_owned));
        tops.extend(self.earlier.trees.iter().map(|it| it.path.clone()));
        if let Some(checkout) = self.checkout_around(self.project) {
            let within = self.project.strip_prefix(&checkout.root).unwrap_or(Path::new(""));
            let linked = git::linked_worktrees(&checkout.shared_folder).into_iter();
            tops.extend(linked.map(|top| top.join(within).components().collect()));
        }
        tops
    }

    fn checkout_around(&self, folder: &Path) -> Option<Checkout> {
        upwards(folder, &self.system.home).find_map(Checkout::at)
    }

    fn add_repositories(&self, scan: &Scan<'_>, state: &mut State) -> Result<()> {
        let mut repositories: BTreeMap<PathBuf, (bool, Vec<Worktree>)> = BTreeMap::new();
        for (path, opened) in scan.checkouts.all() {
            match opened {
                Opened::Read(open) => {
                    let mut worktree = open.worktree.clone();
                    let earlier = self.earlier.worktree(&path).map(|it| &*it.files);
                    worktree.files = git_files(scan, &worktree.git_folder, &OWN_FILES, earlier)?;
                    let (has_changed, all) =
                        repositories.entry(worktree.shared_folder.clone()).or_default();
                    *has_changed |= open.has_changed;
                    all.push(worktree);
                }
                Opened::Unread => state.unread.push(Root { path, node: None }),
                // Its refs may be sound, and newer than any snapshot's.
                Opened::Broken => {
                    if let Some(checkout) = Checkout::at(&path) {
                        repositories.entry(checkout.shared_folder).or_default().0 = true;
                    }
                }
            }
        }
        for (folder, (has_changed, worktrees)) in repositories {
            let earlier = scan.checkouts.earlier.history(&folder);
            let git = Repository::bare(self.system, &folder, self.deadline);
            let history = match earlier.filter(|it| !has_changed && (it.is_kept || !self.verifies))
            {
                Some(same) => Ok(same.clone()),
                None => {
                    let worktrees = Vec::from_iter(&worktrees);
                    git::read_history(git, self.objects, &worktrees, earlier, self.limits.file)
                }
            };
            match history {
                Ok(mut history) => {
                    let earlier = earlier.map(|it| &*it.files);
                    history.files = git_files(scan, &folder, &SHARED_FILES, earlier)?;
                    state.histories.push(history);
                    state.worktrees.extend(worktrees);
                }
                Err(error) => {
                    Opened::after(error)?;
                    state
                        .unread
                        .extend(worktrees.into_iter().map(|it| Root { path: it.root, node: None }));
                }
            }
        }
        Ok(())
    }
}

fn git_files(
    scan: &Scan<'_>,
    folder: &Path,
    names: &[&str],
    earlier: Option<&[(String, Node)]>,
) -> Result<Vec<(String, Node)>> {
    let mut found = Vec::new();
    for name in names {
        let known = earlier.into_iter().flatten().find(|(it, _)| it == name).map(|(_, node)| node);
        let node =
            scan.root(&folder.join(name), known, Context { is_named: true, ..Context::default() })?;
        found.extend(node.map(|node| ((*name).to_owned(), node)));
    }
    Ok(found)
}
