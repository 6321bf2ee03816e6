//! Git's index file, as `gitformat-index` lays it out. Reading it spares a run of git for nearly
//! every commit, and for the rewrite of a clean file.

use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use vetogate_sys::Checkout;

/// About a million files. A longer index is cut short, and so does not parse.
pub const MAX_BYTES: usize = 128 << 20;
/// About 10,000 files.
const LARGE_BYTES: u64 = 1 << 20;

pub const SUBMODULE_MODE: u32 = 0o160_000;

const SHA1_BYTES: usize = 20;
const ASSUMED_UNCHANGED: u16 = 0x8000;
const HAS_MORE_FLAGS: u16 = 0x4000;
const STAGE: u16 = 0x3000;
const NAME_LENGTH: u16 = 0x0FFF;
/// Among the further flags.
const SKIPS_WORKTREE: u16 = 0x4000;
const INTENT_TO_ADD: u16 = 0x2000;

/// A file's name and its blob. Git sorts them by name.
pub type Indexed = (OsString, [u8; SHA1_BYTES]);

pub struct Entry<'a> {
    pub name: &'a OsStr,
    pub blob: [u8; SHA1_BYTES],
    pub mode: u32,
    pub stat: Stat,
    pub is_conflicted: bool,
    pub is_assumed_unchanged: bool,
    pub skips_worktree: bool,
    is_only_intended: bool,
}

impl Entry<'_> {
    pub fn is_plain(&self) -> bool {
        !(self.is_conflicted
            || self.is_assumed_unchanged
            || self.skips_worktree
            || self.is_only_intended)
    }
}

/// How a file looked when git last compared it. The size is 0 if git distrusts the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stat {
    /// Seconds and nanoseconds.
    changed: [u32; 2],
    modified: [u32; 2],
    size: u32,
}

impl Stat {
    /// The index keeps the low 32 bits of each number.
    pub fn of(file: &Metadata) -> Self {
        Self {
            changed: [file.ctime() as u32, file.ctime_nsec() as u32],
            modified: [file.mtime() as u32, file.mtime_nsec() as u32],
            size: file.len() as u32,
        }
    }

    /// Git's own test that a file is unchanged, which most builds of it make only to the second.
    pub fn vouches_for(self, file: &Metadata, index: Self) -> bool {
        self == Self::of(file) && self.modified < index.modified
    }

    /// Whether its size alone shows that a file has changed.
    pub fn has_other_size(self, file: &Metadata) -> bool {
        self.size != 0 && self.size != Self::of(file).size
    }
}

/// `None` for any form that holds less than the plain, whole list: SHA-256, and split or sparse
/// indexes.
pub fn entries(index: &[u8]) -> Option<Vec<Indexed>> {
    let mut all = Vec::new();
    each(index, |entry| all.push((entry.name.to_owned(), entry.blob)))?;
    (!all.iter().any(|(name, _)| name.as_bytes().ends_with(b"/"))).then_some(all)
}

/// Visits each entry, which in a sparse index may be a folder. With `None`, the index is split or
/// of another form, and what was visited means nothing.
pub fn each(index: &[u8], visit: impl FnMut(Entry<'_>)) -> Option<()> {
    parse(index, visit).map(drop)
}

/// Whether a look at the whole work tree takes long enough to be worth avoiding.
pub fn is_large(checkout: &Checkout) -> bool {
    checkout.index_file().metadata().is_ok_and(|it| it.len() > LARGE_BYTES)
}

/// The extension that caches trees, which may be empty.
pub fn cached_trees(index: &[u8]) -> Option<&[u8]> {
    parse(index, |_| ())
}

fn parse(mut index: &[u8], mut visit: impl FnMut(Entry<'_>)) -> Option<&[u8]> {
    let (signature, version) = (take(&mut index)?, number(&mut index)?);
    if signature != *b"DIRC" || !matches!(version, 2..=4) {
        return None;
    }
    let mut name = Vec::new();
    for _ in 0..number(&mut index)? {
        visit(entry(&mut index, version, &mut name)?);
    }
    let mut trees: &[u8] = &[];
    while index.len() > SHA1_BYTES {
        let (name, size) = (take::<4>(&mut index)?, number(&mut index)?);
        let extension = index.split_off(..usize::try_from(size).ok()?)?;
        match &name {
            b"TREE" => trees = extension,
            // Only an extension that starts with a capital may be ignored.
            [b'A'..=b'Z', ..] | b"sdir" => {}
            _ => return None,
        }
    }
    (index.len() == SHA1_BYTES).then_some(trees)
}

/// `name` comes holding the name of the entry before, which version 4 builds on.
fn entry<'n>(index: &mut &[u8], version: u32, name: &'n mut Vec<u8>) -> Option<Entry<'n>> {
    let whole = *index;
    let (changed, modified) = ([number(index)?, number(index)?], [number(index)?, number(index)?]);
    let (_device_and_inode, mode, _owners) = (take::<8>(index)?, number(index)?, take::<8>(index)?);
    let (size, blob) = (number(index)?, take(index)?);
    let flags = u16::from_be_bytes(take(index)?);
    let more_flags = if flags & HAS_MORE_FLAGS == 0 { 0 } else { u16::from_be_bytes(take(index)?) };
    name.truncate(if version == 4 { name.len().checked_sub(varint(index)?)? } else { 0 });
    name.extend_from_slice(index.split_off(..memchr::memchr(0, index)?)?);
    if name.is_empty() || name.len().min(NAME_LENGTH.into()) != usize::from(flags & NAME_LENGTH) {
        return None;
    }
    let length = whole.len() - index.len() + 1;
    *index = whole.get(if version == 4 { length } else { length.next_multiple_of(8) }..)?;
    Some(Entry {
        name: OsStr::from_bytes(name),
        blob,
        mode,
        stat: Stat { changed, modified, size },
        is_conflicted: flags & STAGE != 0,
        is_assumed_unchanged: flags & ASSUMED_UNCHANGED != 0,
        skips_worktree: more_flags & SKIPS_WORKTREE != 0,
        is_only_intended: more_flags & INTENT_TO_ADD != 0,
    })
}

/// A number in the encoding that `gitformat-pack` gives for offsets.
pub fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let [byte] = take(bytes)?;
        value |= usize::from(byte & 0x7F);
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}

fn number(bytes: &mut &[u8]) -> Option<u32> {
    take(bytes).map(u32::from_be_bytes)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
