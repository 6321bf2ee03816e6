//! Files that are named by the SHA-256 of their bytes, so that nothing is stored twice.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::marker::PhantomData;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest, Sha256};
use vetogate_sys::FileError;
use vetogate_sys::files::{self, Keep};

use crate::bundle::{self, Bundle};

/// What a file takes on most disks is a multiple of this.
const BLOCK_BYTES: u64 = 4096;

pub type ObjectId = [u8; 32];
/// Git's name for the bytes of a file.
pub type BlobId = [u8; 20];

/// The two names of a file's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContentId {
    pub object: ObjectId,
    pub blob: BlobId,
}

impl ContentId {
    /// Reads `size` bytes, or as many as there are.
    pub fn of(source: impl Read, size: u64) -> io::Result<Self> {
        let mut hashes = Hashes(Sha256::new(), Sha1::new_with_prefix(format!("blob {size}\0")));
        io::copy(&mut source.take(size), &mut hashes)?;
        Ok(Self { object: hashes.0.finalize().into(), blob: hashes.1.finalize().into() })
    }

    pub fn of_file(path: &Path) -> io::Result<(Self, u64)> {
        let file = files::open(path)?;
        let size = file.metadata()?.len();
        Ok((Self::of(file, size)?, size))
    }
}

struct Hashes(Sha256, Sha1);

impl Write for Hashes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        self.1.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The name of an object that holds a `T`.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stored<T>(pub ObjectId, #[serde(skip)] PhantomData<fn() -> T>);

impl<T> Stored<T> {
    pub fn at(id: ObjectId) -> Self {
        Self(id, PhantomData)
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Stored<T> {}

pub struct Objects {
    folder: PathBuf,
    pub keep: Keep,
    added_bytes: AtomicU64,
    /// The values that have been put and not yet written.
    pending: Mutex<Bundle>,
}

impl Objects {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, keep: Keep::AsCache, added_bytes: 0.into(), pending: Mutex::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, id: &ObjectId) -> PathBuf {
        let mut name = hex::encode(id);
        name.insert(1, '/');
        self.folder.join(name)
    }

    /// The size tells a whole object from one that a power cut has emptied.
    pub fn has(&self, id: &ObjectId, size: u64) -> bool {
        fs::metadata(self.path(id)).is_ok_and(|it| it.len() == size)
    }

    /// Its share of the room that its file takes on the disk.
    pub fn footprint(&self, id: &ObjectId) -> u64 {
        fs::metadata(self.path(id))
            .map_or(0, |it| it.len().next_multiple_of(BLOCK_BYTES) / it.nlink().max(1))
    }

    /// The room that has been taken since this was last asked.
    pub fn take_added_bytes(&self) -> u64 {
        self.added_bytes.swap(0, Ordering::Relaxed)
    }

    /// The value is on the disk only after [`Self::flush`].
    pub fn put<T: Serialize>(&self, value: &T) -> Result<Stored<T>, FileError> {
        let put = || {
            let bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
            let id = bundle::id_of(&bytes);
            if self.read_bundle(&id).is_ok_and(|it| it.get(&id).is_some()) {
                return Ok(id);
            }
            let mut pending = self.pending();
            if pending.size_with(&bytes) > BLOCK_BYTES {
                self.write_bundle(&std::mem::take(&mut pending))?;
            }
            pending.add(&id, &bytes).map(|()| id)
        };
        put().map(Stored::at).map_err(FileError::on("write", &self.folder))
    }

    pub fn flush(&self) -> Result<(), FileError> {
        let written = self.write_bundle(&std::mem::take(&mut self.pending()));
        written.map_err(FileError::on("write", &self.folder))
    }

    fn pending(&self) -> MutexGuard<'_, Bundle> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_bundle(&self, bundle: &Bundle) -> io::Result<()> {
        let mut ids = bundle.values().map(|(id, _)| id);
        let Some(first) = ids.next() else { return Ok(()) };
        self.write(first, &bundle.0)?;
        for id in ids {
            let path = self.path(id);
            // The name may be that of a damaged file, or the disk may have no links.
            files::in_folder(&path, || fs::hard_link(self.path(first), &path))
                .or_else(|_| self.write(id, &bundle.0))?;
        }
        Ok(())
    }

    fn read_bundle(&self, id: &ObjectId) -> io::Result<Bundle> {
        files::read(&self.path(id), usize::MAX).map(Bundle)
    }

    pub fn put_bytes(&self, bytes: &[u8]) -> Result<ObjectId, FileError> {
        let id = Sha256::digest(bytes).into();
        self.put_as(&id, bytes).map(|()| id)
    }

    /// For bytes whose digest is known already.
    pub fn put_as(&self, id: &ObjectId, bytes: &[u8]) -> Result<(), FileError> {
        if self.has(id, bytes.len() as u64) {
            return Ok(());
        }
        self.write(id, bytes).map_err(FileError::on("write", &self.folder))
    }

    fn write(&self, id: &ObjectId, bytes: &[u8]) -> io::Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(bytes)?;
        self.admit(draft.into_temp_path(), id, bytes.len() as u64)
    }

    /// Copies a large file, as a reflink where the disk has them. The copy is what is hashed,
    /// since a program may be writing to the original.
    pub fn put_file(&self, path: &Path) -> Result<(ContentId, u64), FileError> {
        let copy = || {
            let draft = self.draft()?.into_temp_path();
            // On macOS only a copy to a free name is a reflink.
            fs::remove_file(&draft)?;
            fs::copy(path, &draft)?;
            fs::set_permissions(&draft, Permissions::from_mode(0o600))?;
            let (id, size) = ContentId::of_file(&draft)?;
            self.admit(draft, &id.object, size).map(|()| (id, size))
        };
        copy().map_err(FileError::on("copy", path))
    }

    fn draft(&self) -> io::Result<tempfile::NamedTempFile> {
        let create = || tempfile::NamedTempFile::new_in(&self.folder);
        files::in_folder(&self.folder.join("draft"), create)
    }

    fn admit(&self, mut draft: tempfile::TempPath, id: &ObjectId, size: u64) -> io::Result<()> {
        if self.keep == Keep::Durably {
            File::open(&draft)?.sync_all()?;
        }
        let path = self.path(id);
        files::in_folder(&path, || fs::rename(&draft, &path))?;
        draft.disable_cleanup(true);
        self.added_bytes.fetch_add(size.next_multiple_of(BLOCK_BYTES), Ordering::Relaxed);
        Ok(())
    }

    pub fn get<T: DeserializeOwned>(&self, stored: Stored<T>) -> Result<T, FileError> {
        let value_in = |bundle: &Bundle| postcard::from_bytes(bundle.get(&stored.0)?).ok();
        let read = || value_in(&self.read_bundle(&stored.0)?).ok_or_else(damaged);
        // It may have been written between the first look and the second.
        let value = read().or_else(|_| value_in(&self.pending()).map_or_else(read, Ok));
        value.map_err(|cause| FileError { verb: "read", path: self.path(&stored.0), cause })
    }

    pub fn get_bytes(&self, id: &ObjectId) -> Result<Vec<u8>, FileError> {
        let path = self.path(id);
        let bytes = files::read(&path, usize::MAX).map_err(FileError::on("read", &path))?;
        if Sha256::digest(&bytes).as_slice() == id {
            return Ok(bytes);
        }
        self.discard(id);
        Err(FileError { verb: "read", path, cause: damaged() })
    }

    /// With a damaged object out of the way, its bytes are stored anew when they are next met.
    pub fn discard(&self, id: &ObjectId) {
        let _ = fs::remove_file(self.path(id));
    }

    /// Removes each object that is not wanted, and what interrupted writes have left.
    pub fn sweep(&self, is_wanted: impl Fn(&ObjectId) -> bool) -> Result<(), FileError> {
        for group in files::children(&self.folder)? {
            if !group.is_dir() {
                files::remove(&group)?;
                continue;
            }
            for object in files::children(&group)? {
                let name = object.strip_prefix(&self.folder).unwrap_or(&object).to_string_lossy();
                let id = hex::FromHex::from_hex(name.replace('/', ""));
                if !id.is_ok_and(|id| is_wanted(&id)) {
                    files::remove(&object)?;
                }
            }
        }
        Ok(())
    }
}

pub fn damaged() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "the stored copy is damaged")
}
