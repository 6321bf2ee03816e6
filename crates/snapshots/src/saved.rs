//! Where work went during a turn: into another file, a commit or a stash.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::changes::{Change, Item, Value};
use crate::error::Result;
use crate::git::{Refs, Repository, Worktree};
use crate::lookup::Lookup;
use crate::objects::ContentId;
use crate::snapshot::Snapshot;
use crate::stamp::Moment;
use crate::store::Store;
use crate::take::HOOK_TIMEOUT;
use crate::tree::Node;
use crate::turns::Span;

const COMPRESSED: [&str; 6] = ["bz2", "gz", "lz4", "xz", "zip", "zst"];
/// So many new files of the same name are compared with one that is gone.
const MOST_NAMESAKES: usize = 8;

pub struct Saved<'s> {
    store: &'s Store<'s>,
    span: &'s Span,
    deadline: Instant,
    before: Lookup<'s>,
    after: Lookup<'s>,
    /// The contents of the files that the turn wrote.
    contents: HashSet<[u8; 32]>,
    /// Their sizes and times, by which a file that was never read is followed.
    outlines: HashSet<(u64, Moment)>,
    /// The files that it made, by name.
    new_files: HashMap<&'s OsStr, Vec<&'s Node>>,
    /// The objects that are new in any repository.
    objects: HashSet<String>,
    /// The files that its commits and stashes write, in each worktree.
    committed: HashSet<PathBuf>,
    /// Who wrote each of those commits and when, which an amend or a rebase keeps.
    authorships: HashSet<String>,
    /// The refs of each repository at its end.
    refs: HashMap<&'s Path, Refs>,
}

impl<'s> Saved<'s> {
    pub fn in_span(store: &'s Store<'s>, turn: &Snapshot, span: &'s Span) -> Result<Self> {
        let mut saved = Self {
            store,
            span,
            deadline: Instant::now() + HOOK_TIMEOUT,
            before: Lookup::new(&store.objects, &span.before),
            after: Lookup::new(&store.objects, &span.after),
            contents: HashSet::new(),
            outlines: HashSet::new(),
            new_files: HashMap::new(),
            objects: HashSet::new(),
            committed: HashSet::new(),
            authorships: HashSet::new(),
            refs: HashMap::new(),
        };
        for (item, change) in &span.changes {
            let Some(node @ Node::File(_)) = change.node_after() else { continue };
            saved.contents.extend(node.content_id().map(|id| id.object));
            saved.outlines.insert(outline(node));
            if let Some(name) = item.place().file_name().filter(|_| change.before.is_none()) {
                saved.new_files.entry(name).or_default().push(node);
            }
        }
        for history in &span.after.histories {
            saved.add_repository(turn, &history.shared_folder, store.objects.get(history.refs)?)?;
        }
        Ok(saved)
    }

    fn add_repository(&mut self, turn: &Snapshot, folder: &'s Path, now: Refs) -> Result<()> {
        let earlier = self.span.before.history(folder).map(|it| self.store.objects.get(it.refs));
        let mut earlier = earlier.transpose()?.unwrap_or_default();
        // A file that was staged then and is committed now is among the new objects.
        earlier.unnamed.clear();
        if now != earlier {
            let git = self.git(folder);
            let new = |options: &[&str]| git.reachable(options, now.tips(), earlier.tips());
            self.objects.extend(new(&["--objects", "--no-object-names"])?);
            // The others were fetched.
            let made = new(&[&format!("--since=@{}", turn.made.as_second())])?;
            self.authorships.extend(authorships(git, &made)?);
            for (name, _) in git.changed_by(&made)?.iter().filter(|(_, blob)| blob.is_some()) {
                self.committed.extend(self.worktrees(folder).map(|it| it.root.join(name)));
            }
        }
        self.refs.insert(folder, now);
        Ok(())
    }

    fn git(&self, folder: &'s Path) -> Repository<'s> {
        Repository::bare(self.store.system, folder, self.deadline)
    }

    fn worktrees(&self, repository: &'s Path) -> impl Iterator<Item = &'s Worktree> + use<'s> {
        self.span.after.worktrees.iter().filter(move |it| it.shared_folder == repository)
    }

    pub fn has_file(&self, path: &Path, change: &Change) -> bool {
        let Some(file) = change.node_before() else { return true };
        let is_gone = change.after.is_none();
        let Some(id) = file.unsaved() else {
            return self.outlines.contains(&outline(file)) || (is_gone && self.was_converted(path));
        };
        self.contents.contains(&id.object)
            || self.objects.contains(&hex::encode(id.blob))
            || self.committed.contains(path)
            || (is_gone && (self.was_converted(path) || self.was_moved_and_edited(path, id)))
    }

    /// Whether it was compressed or unpacked in its place.
    fn was_converted(&self, path: &Path) -> bool {
        let is_compressed =
            path.extension().is_some_and(|it| COMPRESSED.iter().any(|end| it == *end));
        let unpacked = is_compressed.then(|| path.with_extension(""));
        let mut forms = COMPRESSED.iter().map(|end| path.with_added_extension(end)).chain(unpacked);
        forms.any(|it| self.span.changes.get(&Item::File(it)).is_some_and(|it| it.after.is_some()))
    }

    /// Whether a new file of the same name has half of its lines.
    fn was_moved_and_edited(&self, path: &Path, id: ContentId) -> bool {
        let Some(namesakes) = path.file_name().and_then(|it| self.new_files.get(it)) else {
            return false;
        };
        let bytes_of = |id: ContentId| self.store.objects.get_bytes(&id.object).unwrap_or_default();
        let old = bytes_of(id);
        let old = lines_of(&old);
        // A file that the store lacks cannot be compared, and is taken at its name.
        let is_alike = |node: &&Node| {
            node.size() > 0
                && node.unsaved().is_none_or(|id| {
                    2 * old.intersection(&lines_of(&bytes_of(id))).count() >= old.len()
                })
        };
        namesakes.len() > MOST_NAMESAKES || namesakes.iter().any(is_alike)
    }

    /// Only a version that was in the index and not in the file can be lost by itself.
    pub fn has_staged(&mut self, worktree: &Path, name: &OsStr, change: &Change) -> Result<bool> {
        let Some(Value::Staged(entry)) = &change.before else { return Ok(true) };
        let ([version], false) = (
            &*entry.versions,
            entry.skip_worktree || entry.assume_unchanged || entry.intent_to_add,
        ) else {
            return Ok(true);
        };
        let path = worktree.join(name);
        let was_only_staged = self.before.node(&path)?.is_none_or(|it| it.is_committed());
        Ok(!was_only_staged
            || version.own_object().is_none_or(|it| self.objects.contains(it))
            || self.span.after.worktree(worktree).is_none()
            || self.committed.contains(&path)
            || self.is_in_file(&path, &version.object)?)
    }

    /// Whether the file has this blob's contents, or has been edited and so may have grown from it.
    fn is_in_file(&mut self, path: &Path, blob: &str) -> Result<bool> {
        Ok(self.after.node(path)?.is_some_and(|it| {
            it.unsaved().is_some() || it.content_id().is_none_or(|id| hex::encode(id.blob) == blob)
        }))
    }

    /// Whether the turn wrote to a file that the stash changes, as applying it does.
    pub fn has_stash(&self, repository: &'s Path, change: &Change) -> bool {
        let (Some(Value::Stash(stash, _)), true) =
            (&change.before, self.refs.contains_key(repository))
        else {
            return true;
        };
        let show = ["stash", "show", "-u", "--name-status", "--no-renames", "-z", &stash.commit];
        let output = self.git(repository).run(&show, b"").unwrap_or_default();
        let is_applied = |status: &[u8], file: PathBuf| {
            self.committed.contains(&file)
                || self.span.changes.get(&Item::File(file)).is_some_and(|it| {
                    match it.node_after() {
                        Some(node) => !it.drops_unsaved() && !node.is_committed(),
                        None => status == b"D",
                    }
                })
        };
        let parts = Vec::from_iter(output.split(|&byte| byte == 0));
        parts.as_chunks().0.iter().any(|[status, name]| {
            self.worktrees(repository)
                .any(|it| is_applied(status, it.root.join(OsStr::from_bytes(name))))
        })
    }

    /// Commits that no ref holds any more are saved if they were rewritten, or if each file that
    /// they wrote was committed again or is in a worktree, as after a squash or a soft reset.
    pub fn has_commits(&mut self, repository: &'s Path, change: &Change) -> Result<bool> {
        let (Some(Value::Target(target)), Some(refs)) = (&change.before, self.refs.get(repository))
        else {
            return Ok(true);
        };
        let (git, Some(tip)) = (self.git(repository), target.object()) else { return Ok(true) };
        if git.present([tip])?.is_empty() {
            return Ok(false);
        }
        let dropped = git.reachable(&[], [tip], refs.tips())?;
        let is_rewritten =
            authorships(git, &dropped)?.into_iter().map(|it| self.authorships.contains(&it));
        let dropped = dropped.iter().zip(is_rewritten).filter(|(_, is_rewritten)| !is_rewritten);
        for (name, blob) in git.changed_by(&Vec::from_iter(dropped.map(|(it, _)| it.clone())))? {
            let Some(blob) = blob else { continue };
            let mut is_saved = false;
            for path in self.worktrees(repository).map(|it| it.root.join(&name)) {
                is_saved |= self.committed.contains(&path) || self.is_in_file(&path, &blob)?;
            }
            if !is_saved {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn authorships(git: Repository<'_>, commits: &[String]) -> Result<Vec<String>> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let log = ["log", "--no-walk=unsorted", "--format=%at %ae", "--stdin"];
    Ok(git.lines(&log, &(commits.join("\n") + "\n"))?)
}

/// A move keeps both.
fn outline(file: &Node) -> (u64, Moment) {
    (file.size(), file.stamp().map_or(0, |it| it.modified))
}

fn lines_of(text: &[u8]) -> HashSet<&[u8]> {
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|it| !it.is_empty()).collect()
}
