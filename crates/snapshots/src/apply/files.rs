//! Putting files, links and folders in place. Each file appears whole or not at all.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Instant;

use vetogate_sys::{Clock, System, files};

use crate::changes::Item;
use crate::fate::Fate;
use crate::git::Repository;
use crate::objects::{BlobId, ContentId, Objects, damaged};
use crate::scan::DRAFT;
use crate::tree::{Content, File, Node};

/// How much is asked of git at a time.
const BATCH_BYTES: u64 = 32 << 20;
const OWNER_MAY_ALL: u32 = 0o700;

pub struct FileStep<'s> {
    pub item: &'s Item,
    pub path: PathBuf,
    pub before: Option<&'s Node>,
    pub after: Option<&'s Node>,
    /// The git folder that has the file, if it was committed.
    pub repository: Option<&'s Path>,
}

pub struct FileWriter<'w> {
    pub system: &'w System,
    pub objects: &'w Objects,
    pub deadline: Instant,
}

impl FileWriter<'_> {
    /// `steps` are in the order of their paths. Returns those that were not taken.
    pub fn write(&self, steps: &[FileStep<'_>]) -> BTreeMap<Item, Fate> {
        let mut failures = BTreeMap::new();
        let mut note = |step: &FileStep<'_>, result: io::Result<()>| {
            let fate = match result {
                Ok(()) => return,
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Fate::Newer,
                Err(error) => Fate::Failed { why: format!("{error}{}", files::remedy(&error)) },
            };
            failures.entry(step.item.clone()).or_insert(fate);
        };
        let mut modes = open_folders(steps);
        for step in steps.iter().rev() {
            note(step, remove(step));
        }
        let mut rest = steps;
        while !rest.is_empty() {
            let (batch, later) = rest.split_at(batch_length(rest));
            let blobs = self.blobs(batch);
            for step in batch {
                let Some(node) = step.after else { continue };
                note(step, self.put(&step.path, node, &blobs));
                if let Node::Folder(folder) = node {
                    modes.insert(step.path.clone(), folder.mode);
                }
            }
            rest = later;
        }
        for (path, mode) in modes
            .iter()
            .rev()
            .filter(|(path, _)| path.canonicalize().is_ok_and(|it| it == **path && it.is_dir()))
        {
            // The folder is there, and only its mode is off.
            let _ = fs::set_permissions(path, Permissions::from_mode(*mode));
        }
        failures
    }

    /// The committed files of a batch. One that git does not give is missing here.
    fn blobs(&self, batch: &[FileStep<'_>]) -> HashMap<BlobId, Vec<u8>> {
        let mut wanted: BTreeMap<&Path, Vec<BlobId>> = BTreeMap::new();
        for step in batch {
            if let Some((id, repository)) = committed(step).zip(step.repository) {
                wanted.entry(repository).or_default().push(id.0.blob);
            }
        }
        let read = |(folder, ids): (&Path, Vec<BlobId>)| {
            Repository::bare(self.system, folder, self.deadline).blobs(&ids).unwrap_or_default()
        };
        wanted.into_iter().flat_map(read).collect()
    }

    fn put(&self, path: &Path, node: &Node, blobs: &HashMap<BlobId, Vec<u8>>) -> io::Result<()> {
        let folder = folder_of(path)?;
        fs::create_dir_all(folder)?;
        let draft = folder.join(DRAFT);
        remove_draft(&draft)?;
        let written = match node {
            Node::Folder(_) if fs::symlink_metadata(path).is_ok_and(|it| it.is_dir()) => {
                return Ok(());
            }
            Node::Folder(it) => fs::create_dir(&draft).and_then(|()| {
                fs::set_permissions(&draft, Permissions::from_mode(it.mode | OWNER_MAY_ALL))
            }),
            Node::Link { target, .. } => symlink(target, &draft),
            Node::File(file) => self.write_draft(&draft, file, blobs),
            Node::ToolFolder(_) | Node::GitFolder | Node::Unreadable => return Ok(()),
        };
        written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(remove_draft(&draft)))
    }

    /// The file gets today's time, or a build tool would take it for unchanged.
    fn write_draft(
        &self,
        draft: &Path,
        file: &File,
        blobs: &HashMap<BlobId, Vec<u8>>,
    ) -> io::Result<()> {
        let id = file.content.id().ok_or(ErrorKind::NotFound)?;
        match blobs.get(&id.blob) {
            Some(bytes) => {
                let mut options = fs::File::options();
                options.write(true).create_new(true).mode(0o600).open(draft)?.write_all(bytes)?;
            }
            None if self.objects.has(&id.object, file.size) => {
                fs::copy(self.objects.path(&id.object), draft)?;
                files::open(draft)?.set_modified(Clock::real().system_time())?;
            }
            None if matches!(file.content, Content::Committed(_)) => {
                return Err(io::Error::other("it was committed, and git no longer has it"));
            }
            None => return Err(damaged()),
        }
        if ContentId::of_file(draft)?.0 != id {
            self.objects.discard(&id.object);
            return Err(damaged());
        }
        fs::set_permissions(draft, Permissions::from_mode(file.mode))
    }
}

fn remove_draft(draft: &Path) -> io::Result<()> {
    files::if_present(fs::remove_dir(draft).or_else(|_| fs::remove_file(draft))).map(drop)
}

fn committed(step: &FileStep<'_>) -> Option<(ContentId, u64)> {
    match step.after? {
        Node::File(File { content: Content::Committed(id), size, .. }) => Some((*id, *size)),
        _ => None,
    }
}

fn batch_length(steps: &[FileStep<'_>]) -> usize {
    let mut bytes = 0;
    let fits = |step: &&FileStep<'_>| {
        bytes += committed(step).map_or(0, |(_, size)| size);
        bytes <= BATCH_BYTES
    };
    steps.iter().take_while(fits).count().max(1)
}

/// A link that has taken a folder's place must not lead a write, or a removal, somewhere else.
fn folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().filter(|folder| files::resolved(folder) == *folder);
    folder.ok_or_else(|| io::Error::other("a folder above it is now a link"))
}

/// Clears the place, unless a rename can replace what is there. No folder is removed with
/// anything in it.
fn remove(step: &FileStep<'_>) -> io::Result<()> {
    let is_folder = |node| matches!(node, &Node::Folder(_));
    let removed = match (step.before.map(is_folder), step.after.map(is_folder)) {
        (Some(true), None | Some(false)) => {
            folder_of(&step.path).and_then(|_| fs::remove_dir(&step.path))
        }
        (Some(false), None | Some(true)) => {
            folder_of(&step.path).and_then(|_| fs::remove_file(&step.path))
        }
        _ => Ok(()),
    };
    files::if_present(removed).map(drop)
}

/// Makes the read-only folders among the steps' own writable. Returns the modes that they had.
fn open_folders(steps: &[FileStep<'_>]) -> BTreeMap<PathBuf, u32> {
    let mut modes = BTreeMap::new();
    let folders: BTreeSet<_> = steps.iter().filter_map(|it| folder_of(&it.path).ok()).collect();
    for folder in folders {
        let mode = fs::symlink_metadata(folder)
            .ok()
            .filter(|it| it.is_dir())
            .map(|it| it.permissions().mode() & 0o7777);
        if let Some(mode) = mode.filter(|mode| mode & OWNER_MAY_ALL != OWNER_MAY_ALL)
            && fs::set_permissions(folder, Permissions::from_mode(mode | OWNER_MAY_ALL)).is_ok()
        {
            modes.insert(folder.to_owned(), mode);
        }
    }
    modes
}
