//! Git's index file, as `gitformat-index` lays it out. Reading it spares a run of git for nearly
//! every commit, and for the rewrite of a clean file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// About 10,000 files. A longer index is cut short, and so does not parse.
pub const MAX_BYTES: usize = 1 << 20;

const STAT_BYTES: usize = 40;
const SHA1_BYTES: usize = 20;
const HAS_MORE_FLAGS: u16 = 0x4000;
const NAME_LENGTH: u16 = 0x0FFF;

/// A file's name and its blob. Git sorts them by name.
pub type Indexed = (OsString, [u8; SHA1_BYTES]);

/// `None` for any form that holds less than the plain, whole list: version 4, SHA-256, and
/// split or sparse indexes.
pub fn entries(mut index: &[u8]) -> Option<Vec<Indexed>> {
    if take(&mut index)? != *b"DIRC" || !matches!(u32::from_be_bytes(take(&mut index)?), 2 | 3) {
        return None;
    }
    let count = u32::from_be_bytes(take(&mut index)?);
    let entries = (0..count).map(|_| entry(&mut index)).collect::<Option<_>>()?;
    while index.len() > SHA1_BYTES {
        // Only an extension that starts with a capital may be ignored.
        let [b'A'..=b'Z', ..] = take::<4>(&mut index)? else { return None };
        let size = u32::from_be_bytes(take(&mut index)?);
        index = index.get(usize::try_from(size).ok()?..)?;
    }
    (index.len() == SHA1_BYTES).then_some(entries)
}

fn entry(index: &mut &[u8]) -> Option<Indexed> {
    let whole = *index;
    index.split_off(..STAT_BYTES)?;
    let blob = take(index)?;
    let flags = u16::from_be_bytes(take(index)?);
    if flags & HAS_MORE_FLAGS != 0 {
        take::<2>(index)?;
    }
    let name = index.split_off(..usize::from(flags & NAME_LENGTH))?;
    if name.is_empty() || name.contains(&0) || index.first() != Some(&0) {
        return None;
    }
    *index = whole.get((whole.len() - index.len() + 1).next_multiple_of(8)..)?;
    Some((OsStr::from_bytes(name).to_owned(), blob))
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
