//! Reads folders into trees. The last snapshot is the cache: what has its stamp is not read again.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use rayon::prelude::*;
use rustix::fs::{FileType, Mode, OFlags};
use vetogate_sys::files;

use crate::checkouts::Checkouts;
use crate::error::{Result, SnapshotError};
use crate::git::OpenWorktree;
use crate::objects::{BlobId, ContentId, Objects};
use crate::room::Room;
use crate::stamp::{Moment, Stamp, Status};
use crate::tool_folders::is_tool_folder;
use crate::tree::{Content, Entries, File, Folder, Node, Totals, side_by_side};

const MAX_FILES: usize = 2_000_000;
/// A smaller file is read once, into memory. A larger one is worth a reflink.
const LARGE_BYTES: u64 = 1 << 20;
/// The name under which `restore` and `undo` write a file before they move it into place.
pub const DRAFT: &str = ".vetogate-restore";

pub struct Scan<'a> {
    pub objects: &'a Objects,
    pub room: Room<'a>,
    pub checkouts: &'a Checkouts<'a>,
    /// The state folder, which a project may hold.
    pub own_folder: PathBuf,
    /// When the last snapshot was begun.
    pub last_began: Moment,
    pub deadline: Instant,
    /// Whether to make sure that the store still has what the last snapshot says it has.
    pub verifies: bool,
    pub files: AtomicUsize,
}

/// Where in a tree the scan is.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    pub worktree: Option<&'a OpenWorktree<'a>>,
    /// A call names this, so it is kept whatever the room.
    pub is_named: bool,
    /// How many entries its folder has. It is 0 for the top of a tree.
    pub siblings: usize,
}

impl Scan<'_> {
    pub fn root(
        &self,
        path: &Path,
        earlier: Option<&Node>,
        at: Context<'_>,
    ) -> Result<Option<Node>> {
        self.node(&|| path.to_owned(), Status::of(path), earlier, at)
    }

    /// `None` if nothing is there, or a socket, a pipe or a device. Most files need no path.
    fn node(
        &self,
        path: &dyn Fn() -> PathBuf,
        status: io::Result<Status>,
        earlier: Option<&Node>,
        at: Context<'_>,
    ) -> Result<Option<Node>> {
        let node = match status {
            Err(error) => Err(error),
            Ok(status) => match status.kind {
                FileType::RegularFile => self.file(path, status, earlier, at)?.map(Node::File),
                FileType::Directory => self.folder(&path(), status, earlier, at)?,
                FileType::Symlink => fs::read_link(path())
                    .map(|target| Node::Link { target: target.into(), stamp: status.stamp }),
                _ => return Ok(None),
            },
        };
        Ok(files::if_present(node).unwrap_or(Some(Node::Unreadable)))
    }

    /// The inner error is the project's, and leaves out only this. The outer one ends the snapshot.
    fn folder(
        &self,
        path: &Path,
        status: Status,
        earlier: Option<&Node>,
        at: Context<'_>,
    ) -> Result<io::Result<Node>> {
        let is_unchanged =
            earlier.and_then(Node::stamp).is_some_and(|it| self.is_unchanged(it, status.stamp));
        let was_tools = matches!(earlier, Some(Node::ToolFolder(_)));
        if path.ends_with(".git") {
            return Ok(Ok(Node::GitFolder));
        }
        if (is_unchanged && was_tools) || path == self.own_folder {
            return Ok(Ok(Node::ToolFolder(status.stamp)));
        }
        let known = match earlier {
            Some(Node::Folder(folder)) => {
                self.objects.get(folder.entries).ok().map(|it| (folder, it))
            }
            _ => None,
        };
        let (known, known_entries) = known.unzip();
        let (known_count, is_listed) =
            (known_entries.as_ref().map(Vec::len), is_unchanged && known.is_some());
        let known_entries = known_entries.unwrap_or_default();
        let entries: Vec<(OsString, Option<Node>)> = if is_listed {
            known_entries.into_iter().map(|(name, node)| (name, Some(node))).collect()
        } else {
            match list(path, known_entries) {
                Ok(entries) => entries,
                Err(error) => return Ok(Err(error)),
            }
        };
        if !is_listed && at.siblings > 0 {
            let names = Vec::from_iter(entries.iter().map(|(name, _)| name.as_os_str()));
            let is_tracked = || at.worktree.is_some_and(|it| it.has_files_in(path));
            // A tool that clears a folder to take it over must not hide what was there.
            let is_cleared = || {
                let still_there = entries.iter().filter(|(_, earlier)| earlier.is_some()).count();
                known_count.is_some_and(|count| still_there < count)
            };
            if is_tool_folder(path, &names) && (was_tools || !(is_tracked() || is_cleared())) {
                return Ok(Ok(Node::ToolFolder(status.stamp)));
            }
        }
        self.count(entries.len())?;
        let has_git = entries.iter().any(|(name, _)| name == ".git");
        let own = if has_git { self.checkouts.open(path)? } else { None };
        let worktree = if has_git { own.as_deref() } else { at.worktree };
        let inside = Context { worktree, siblings: entries.len(), ..at };
        let statuses = match self.statuses(path, &entries) {
            Ok(statuses) => statuses,
            Err(error) => return Ok(Err(error)),
        };
        let nodes = entries.par_iter().zip(statuses).map(|((name, earlier), status)| {
            self.node(&|| path.join(name), status, earlier.as_ref(), inside)
        });
        let nodes = nodes.collect::<Result<Vec<_>>>()?;

        let totals = Totals::of(nodes.iter().flatten());
        let is_same = known_count == Some(nodes.iter().flatten().count())
            && entries.iter().map(|(_, earlier)| earlier).eq(&nodes);
        let entries = match known.filter(|_| is_same) {
            Some(folder) => folder.entries,
            None => {
                let named = entries.into_iter().zip(nodes);
                self.objects
                    .put(&named.filter_map(|((name, _), it)| Some((name, it?))).collect())?
            }
        };
        Ok(Ok(Node::Folder(Folder { mode: status.mode, stamp: status.stamp, entries, totals })))
    }

    fn is_unchanged(&self, earlier: Stamp, now: Stamp) -> bool {
        earlier == now && earlier.was_settled_at(self.last_began)
    }

    fn count(&self, more: usize) -> Result<()> {
        if self.files.fetch_add(more, Ordering::Relaxed) + more > MAX_FILES {
            return Err(SnapshotError::TooManyFiles(MAX_FILES));
        }
        if Instant::now() > self.deadline { Err(SnapshotError::TimedOut) } else { Ok(()) }
    }

    fn statuses(
        &self,
        path: &Path,
        entries: &[(OsString, Option<Node>)],
    ) -> io::Result<Vec<io::Result<Status>>> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let folder = rustix::fs::open(path, flags, Mode::empty())?;
        let status = |(name, _): &(OsString, _)| Status::in_folder(&folder, name.as_ref());
        Ok(entries.par_iter().with_min_len(256).map(status).collect())
    }

    fn file(
        &self,
        path: &dyn Fn() -> PathBuf,
        status: Status,
        earlier: Option<&Node>,
        at: Context<'_>,
    ) -> Result<io::Result<File>> {
        let Status { mode, size, stamp, .. } = status;
        let earlier = if let Some(Node::File(file)) = earlier { Some(file) } else { None };
        // Git is asked only where it has done something. Elsewhere the last answer stands.
        let committed = match (at.worktree, earlier.map(|it| it.content)) {
            (Some(worktree), _) if worktree.has_changed => worktree.blob_at(&path()),
            (Some(_), Some(Content::Committed(id))) => Some(id.blob),
            _ => None,
        };
        let unchanged = earlier.filter(|it| self.is_unchanged(it.stamp, stamp) && it.size == size);
        let known = match unchanged.map(|it| it.content) {
            Some(Content::Stored(id) | Content::Committed(id)) if committed == Some(id.blob) => {
                Some(Content::Committed(id))
            }
            Some(Content::Stored(id)) if !self.verifies || self.objects.has(&id.object, size) => {
                Some(Content::Stored(id))
            }
            _ if size > self.room.limits.file && committed.is_none() => Some(Content::TooLarge),
            _ => None,
        };
        if let Some(content) = known {
            return Ok(Ok(File { mode, size, stamp, content }));
        }
        self.count(0)?;
        if let Some(File { content: Content::Stored(_), size, .. }) = earlier {
            self.room.release(*size);
        }
        let admit = || match size {
            size if size > self.room.limits.file => Err(Content::TooLarge),
            size if at.is_named || self.room.take(size, at.siblings) => Ok(()),
            _ => Err(Content::NoRoom),
        };
        let read = self.read(&path(), size, committed, admit)?;
        Ok(read.map(|(content, size)| File { mode, size, stamp, content }))
    }

    /// Stores a file, unless it is `committed` or `admit` says why not. Gives its size as read.
    fn read(
        &self,
        path: &Path,
        size: u64,
        committed: Option<BlobId>,
        admit: impl Fn() -> std::result::Result<(), Content>,
    ) -> Result<io::Result<(Content, u64)>> {
        // Where git cannot have it, the room is asked for first, which may spare the reading.
        if committed.is_none()
            && let Err(refusal) = admit()
        {
            return Ok(Ok((refusal, size)));
        }
        let hashed = match size < LARGE_BYTES {
            true => files::read(path, usize::MAX).and_then(|bytes| {
                let size = bytes.len() as u64;
                Ok((ContentId::of(&*bytes, size)?, size, Some(bytes)))
            }),
            false => ContentId::of_file(path).map(|(id, size)| (id, size, None)),
        };
        let (id, size, bytes) = match hashed {
            Ok(hashed) => hashed,
            Err(error) => return Ok(Err(error)),
        };
        if committed == Some(id.blob) {
            return Ok(Ok((Content::Committed(id), size)));
        }
        if committed.is_some()
            && let Err(refusal) = admit()
        {
            return Ok(Ok((refusal, size)));
        }
        let (id, size) = match bytes {
            Some(bytes) => self.objects.put_as(&id.object, &bytes).map(|()| (id, size))?,
            None if self.objects.has(&id.object, size) => (id, size),
            None => match self.objects.put_file(path) {
                Err(error) if error.cause.kind() == ErrorKind::NotFound => {
                    return Ok(Err(error.cause));
                }
                copied => copied?,
            },
        };
        Ok(Ok((Content::Stored(id), size)))
    }
}

/// A folder's names in order, each with what it was in the last snapshot.
fn list(folder: &Path, earlier: Entries) -> io::Result<Vec<(OsString, Option<Node>)>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok((entry?.file_name(), ())));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.retain(|(name, ())| name != OsStr::new(DRAFT));
    names.sort_unstable();
    Ok(side_by_side(names, earlier)
        .filter_map(|(name, now, node)| now.map(|()| (name, node)))
        .collect())
}
