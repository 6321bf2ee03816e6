//! The work trees that git would use, and what it knows of each.
//!
//! That includes a worktree which was moved or copied: git still works there, and can still lose
//! work there, though its repository no longer points back to it.

use std::cell::Cell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use vetogate_authority::plans::current_branch;
use vetogate_effects::{GitQuestion, MachineFacts, Unknown, WorkTree};
use vetogate_sys::{Checkout, Disk, Memo, System, ignores_case, is_out_of_reach, upwards};

use super::direct::Shortcuts;
use super::git::Git;
use super::spelling::Speller;
use super::status::Status;
use super::{changes, direct, in_the_way, reflog, stopped};

const MAX_PARTIAL_LOOKS: usize = 8;

type Found = Result<Option<Rc<Checkout>>, ErrorKind>;

pub struct WorkTrees<'a> {
    system: &'a System,
    disk: Rc<Disk<'a>>,
    speller: Rc<Speller>,
    pub git: Git<'a>,
    pub shortcuts: Shortcuts,
    tops: Memo<Found>,
    branches: Memo<Option<String>>,
    statuses: Memo<Result<Rc<Status>, Unknown>>,
    partial_looks: Cell<usize>,
}

impl<'a> WorkTrees<'a> {
    pub fn new(disk: Rc<Disk<'a>>, speller: Rc<Speller>) -> Self {
        let system = disk.system;
        let (tops, branches, statuses, partial_looks) = Default::default();
        Self {
            system,
            disk,
            speller,
            git: Git::new(system),
            shortcuts: Shortcuts::default(),
            tops,
            branches,
            statuses,
            partial_looks,
        }
    }

    /// The work tree whose top is `root`.
    pub fn at(&self, root: &Path) -> Found {
        self.tops.get(root, || match Checkout::used_by_git_at(root) {
            Err(error) if !is_out_of_reach(error.kind()) => Err(error.kind()),
            found => Ok(found.ok().flatten().map(Rc::new)),
        })
    }

    pub fn holding(&self, folder: &Path) -> Result<Option<Rc<Checkout>>, Unknown> {
        upwards(folder, &self.system.home)
            .find_map(|it| self.at(it).transpose())
            .transpose()
            .map_err(|error| Unknown::about("which repository holds", folder, error))
    }

    pub fn describe(&self, checkout: &Checkout) -> WorkTree {
        let branch = self.branches.get(&checkout.root, || current_branch(self.system, checkout));
        WorkTree { root: checkout.root.clone(), branch }
    }

    pub fn status(&self, checkout: &Checkout) -> Result<Rc<Status>, Unknown> {
        self.status_of(checkout, &checkout.root)
    }

    /// Whether the call may still look at one part of a work tree. After a few such looks, one at
    /// the whole is cheaper.
    pub fn may_look_at_part(&self, checkout: &Checkout) -> bool {
        self.partial_looks.update(|count| count + 1);
        self.partial_looks.get() <= MAX_PARTIAL_LOOKS
            && self.statuses.known(&checkout.root).is_none()
    }

    pub fn status_of(&self, checkout: &Checkout, scope: &Path) -> Result<Rc<Status>, Unknown> {
        // A submodule's folder is the top of one work tree and a part of another.
        let mut key = checkout.root.clone().into_os_string();
        if scope != checkout.root {
            key.extend(["\0".as_ref(), scope.as_os_str()]);
        }
        let root = &checkout.root;
        self.statuses.get(key, || {
            let mut records = match self.shortcuts.status(self.system, checkout, scope) {
                Some(records) => records,
                None => changes::records_of(&self.git, checkout, scope)?,
            };
            let ignores_case = ignores_case(root);
            for record in &mut records {
                self.speller.respell(&self.disk, root, &mut record.change.path, ignores_case);
            }
            Ok(Rc::new(Status::of(records)))
        })
    }

    /// `None` if there is no work tree at `root`, or the question names a revision that it lacks.
    pub fn answer(
        &self,
        facts: &dyn MachineFacts,
        root: &Path,
        question: GitQuestion<'_>,
    ) -> Result<Option<Vec<String>>, Unknown> {
        let found = self.at(root).map_err(|it| Unknown::about("what git knows of", root, it))?;
        let (git, Some(checkout)) = (&self.git, found.as_deref()) else { return Ok(None) };
        let names = |paths: Vec<PathBuf>| {
            let inside = paths.iter().filter_map(|path| path.strip_prefix(root).ok());
            inside.map(|name| name.to_string_lossy().into_owned()).collect()
        };
        Ok(match question {
            // Learning that from git takes four runs of it.
            GitQuestion::InTheWay { revision, .. } if direct::is_missing(checkout, revision) => {
                None
            }
            GitQuestion::InTheWay { revision, is_forced } => {
                let known = (!is_forced).then(|| self.shortcuts.added_by(checkout, revision));
                let added = match known.flatten() {
                    None => in_the_way::added_by(git, root, revision, is_forced)?,
                    known => known,
                };
                added.map(|it| in_the_way::paths(git, facts, root, it)).transpose()?.map(names)
            }
            GitQuestion::Stopped => Some(stopped::commands(git, checkout)?),
            GitQuestion::EditedByHand => {
                let changes = &self.status(checkout)?.changes;
                Some(names(stopped::edited_by_hand(git, checkout, changes)?))
            }
            GitQuestion::LeftBehind { kept } => Some(reflog::left_behind(git, checkout, kept)?),
            GitQuestion::PickedByHand => Some(reflog::picked_by_hand(git, checkout)?),
            _ => git.answer(root, question)?,
        })
    }
}
