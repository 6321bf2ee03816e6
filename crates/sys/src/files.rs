//! Reading without blocking, and writing for this user alone.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::hash::{Hash, Hasher};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use siphasher::sip::SipHasher13;

use crate::Version;

#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} {}: {cause}{}", path.display(), remedy(cause))]
pub struct FileError {
    pub verb: &'static str,
    pub path: PathBuf,
    pub cause: io::Error,
}

impl FileError {
    /// For `map_err`: says what could not be done to which file.
    pub fn on<E: Into<io::Error>>(verb: &'static str, path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self { verb, path: path.to_owned(), cause: cause.into() }
    }

    /// The file is not damaged: a later Vetogate wrote it.
    pub fn is_later_format(&self) -> bool {
        self.cause.kind() == ErrorKind::Unsupported
    }
}

/// The words to add to an error that a person can put right, or none.
pub fn remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            "; a person has to free some space on that disk"
        }
        ErrorKind::ReadOnlyFilesystem => "; a person has to make it writable",
        _ => "",
    }
}

/// Opens a regular file for reading. A pipe or a device is an error, never a wait.
pub fn open(path: &Path) -> io::Result<File> {
    Ok(open_with_size(path)?.0)
}

fn open_with_size(path: &Path) -> io::Result<(File, u64)> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((file, metadata.len()))
}

/// The first `limit` bytes of a regular file.
pub fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let (file, size) = open_with_size(path)?;
    let length = size.min(limit as u64);
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The whole of a regular file of UTF-8 text, which may not be larger than `limit` bytes.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let bytes = at_most(read(path, limit.saturating_add(1))?, limit)?;
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))
}

/// Reads a text file of at most `limit` bytes and parses it. Either error names the file.
pub fn parse_text<T, E: std::error::Error + Send + Sync + 'static>(
    path: &Path,
    limit: usize,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, FileError> {
    let parsed = read_text(path, limit).and_then(|text| parse(&text).map_err(io::Error::other));
    parsed.map_err(FileError::on("read", path))
}

/// All that a stream gives, which may not be more than `limit` bytes.
pub fn read_all(source: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit.saturating_add(1) as u64).read_to_end(&mut bytes)?;
    at_most(bytes, limit)
}

fn at_most(bytes: Vec<u8>, limit: usize) -> io::Result<Vec<u8>> {
    if bytes.len() <= limit {
        return Ok(bytes);
    }
    let (amount, unit) = if limit >= 1 << 20 { (limit >> 20, "MiB") } else { (limit >> 10, "KiB") };
    Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than {amount} {unit}")))
}

/// Turns "there is no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// A short file name that stands for `key`. That of a string is the same in every build.
pub fn name_for(key: impl Hash) -> String {
    let mut hasher = SipHasher13::new();
    key.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The path with links followed, as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((folder, name)) => resolved(folder).join(name),
        None => path.to_owned(),
    })
}

pub fn create_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Runs `create`, and once more after making the folder for `path` if that was missing.
pub fn in_folder<T>(path: &Path, mut create: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    match (create(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            create_folder(folder).and_then(|()| create())
        }
        (result, _) => result,
    }
}

/// Opens a file that only this user may read, making it and its folder if need be.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true).mode(0o600).custom_flags(OFlags::NONBLOCK.bits().cast_signed());
    in_folder(path, || options.open(path))
}

/// What is in a folder, which need not exist.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let entries = if_present(fs::read_dir(folder)).map_err(FileError::on("read", folder))?;
    let paths = entries.into_iter().flatten().map(|entry| Ok(entry?.path()));
    paths.collect::<io::Result<_>>().map_err(FileError::on("read", folder))
}

/// Removes a file, which need not exist.
pub fn remove(path: &Path) -> Result<(), FileError> {
    if_present(fs::remove_file(path)).map(drop).map_err(FileError::on("remove", path))
}

/// Writes a private file of JSON in one step, durably.
pub fn store_json(path: &Path, value: &impl serde::Serialize) -> Result<(), FileError> {
    let text = serde_json::to_string_pretty(value).map_err(FileError::on("write", path))? + "\n";
    replace(path, text.as_bytes(), Keep::Durably).map_err(FileError::on("write", path))
}

/// The same without waiting for the disk, so a power cut may lose or empty the file.
pub fn cache_json(path: &Path, value: &impl serde::Serialize) -> Result<(), FileError> {
    let bytes = serde_json::to_vec(value).map_err(FileError::on("write", path))?;
    replace(path, &bytes, Keep::AsCache).map_err(FileError::on("write", path))
}

/// Reads what [`store_json`] wrote, if the file is there.
pub fn load_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>, FileError> {
    let bytes = if_present(read(path, usize::MAX)).map_err(FileError::on("read", path))?;
    let parse = |bytes: Vec<u8>| {
        serde_json::from_slice(&bytes)
            .or_else(|error| refuse_later_format(&bytes).and(Err(error.into())))
    };
    bytes.map(parse).transpose().map_err(FileError::on("read", path))
}

/// As [`load_json`], for a file that counts as absent when it is damaged. A later format is an error.
pub fn load_if_sound<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>, FileError> {
    load_json(path).or_else(|error| if error.is_later_format() { Err(error) } else { Ok(None) })
}

/// Fails for JSON whose `version` is not known here, whatever else it holds.
pub fn refuse_later_format(bytes: &[u8]) -> io::Result<()> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Ok(Versioned { version }) = serde_json::from_slice(bytes) else { return Ok(()) };
    Version::try_from(version).map(drop).map_err(|why| io::Error::new(ErrorKind::Unsupported, why))
}

/// Writes a file that is meant to be committed, at a path that must lead into the folder `within`.
pub fn publish_text(within: &Path, path: &Path, text: &str) -> Result<(), FileError> {
    let write = || {
        let folder = path.parent().unwrap_or(within);
        if !resolved(folder).starts_with(within) {
            return Err(io::Error::other("its folder is a link out of the project"));
        }
        fs::create_dir_all(folder)?;
        replace(path, text.as_bytes(), Keep::Durably)?;
        fs::set_permissions(path, Permissions::from_mode(0o644))
    };
    write().map_err(FileError::on("write", path))
}

/// Writes a file of the user's. A reader sees the old text or the new, with the old mode and owner.
/// A new file gets `new_mode`, or else what the umask leaves.
pub fn rewrite(path: &Path, text: &str, new_mode: Option<u32>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    match if_present(fs::metadata(path))? {
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        Some(old) => {
            fchown(draft.as_file(), Some(old.uid()), Some(old.gid()))?;
            draft.as_file().set_permissions(old.permissions())?;
        }
        None => new_mode
            .into_iter()
            .try_for_each(|mode| draft.as_file().set_permissions(Permissions::from_mode(mode)))?,
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Whether a write must outlast a power cut.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Durably,
    AsCache,
}

/// Whether this is what an interrupted [`replace`] leaves behind.
pub fn is_draft(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "tmp")
}

/// Replaces a private file in one step, so that a reader sees the old bytes or the new.
pub fn replace(path: &Path, bytes: &[u8], keep: Keep) -> io::Result<()> {
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    let write = || {
        // A link that was planted under the draft's name must not be written through.
        if_present(fs::remove_file(&draft))?;
        let mut file = open_private(&draft, File::options().write(true).create_new(true))?;
        file.write_all(bytes)?;
        if keep == Keep::Durably {
            file.sync_all()?;
        }
        fs::rename(&draft, path)?;
        match path.parent() {
            Some(folder) if keep == Keep::Durably => File::open(folder)?.sync_all(),
            _ => Ok(()),
        }
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))
}
