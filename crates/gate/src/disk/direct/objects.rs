//! Objects, loose and packed, as `gitformat-pack` describes them.

use std::cell::OnceCell;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use vetogate_effects::MAX_PATH_BYTES;
use vetogate_sys::files;

use super::{Id, parse_id};
use crate::disk::index::varint;

const MAX_OBJECT_BYTES: usize = 8 << 20;
/// Git stops at 50 unless it is told otherwise.
const MAX_DELTAS: usize = 64;
const INDEX_HEADER: &[u8; 8] = b"\xFFtOc\0\0\0\x02";
/// Where the sorted ids start in a pack's index: after the header and 256 counts.
const IDS_START: u64 = 8 + 256 * 4;
const OFFSET_DELTA: u8 = 6;

pub struct Objects {
    folder: PathBuf,
    pack_indexes: OnceCell<Vec<PathBuf>>,
    /// Those of other repositories, as `git clone --reference` leaves them.
    borrowed: OnceCell<Vec<Objects>>,
}

impl Objects {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, pack_indexes: OnceCell::new(), borrowed: OnceCell::new() }
    }

    /// `None` for an object that is no commit.
    pub fn tree_of(&self, commit: &Id) -> Option<Id> {
        parse_id(self.read(commit)?.strip_prefix(b"tree ")?.split(|&byte| byte == b'\n').next()?)
    }

    /// The contents of an object, whose kind the caller knows.
    pub fn read(&self, id: &Id) -> Option<Vec<u8>> {
        self.own(id).or_else(|| self.borrowed().iter().find_map(|other| other.own(id)))
    }

    fn borrowed(&self) -> &[Self] {
        self.borrowed.get_or_init(|| {
            let list = files::read_text(&self.folder.join("info/alternates"), MAX_PATH_BYTES);
            list.unwrap_or_default().lines().map(|it| Self::new(self.folder.join(it))).collect()
        })
    }

    fn own(&self, id: &Id) -> Option<Vec<u8>> {
        self.loose(id).or_else(|| {
            self.pack_indexes().iter().find_map(|index| {
                let offset = offset_in(&files::open(index).ok()?, id)?;
                let mut pack = index.clone();
                pack.set_extension("pack");
                unpack(&files::open(&pack).ok()?, offset, MAX_DELTAS)
            })
        })
    }

    fn loose(&self, id: &Id) -> Option<Vec<u8>> {
        let name = hex::encode(id);
        let (folder, file) = name.split_at_checked(2)?;
        let stored = files::read(&self.folder.join(folder).join(file), MAX_OBJECT_BYTES).ok()?;
        let mut object = decompress_to_vec_zlib_with_limit(&stored, MAX_OBJECT_BYTES).ok()?;
        Some(object.split_off(memchr::memchr(0, &object)? + 1))
    }

    fn pack_indexes(&self) -> &[PathBuf] {
        self.pack_indexes.get_or_init(|| {
            let mut all = files::children(&self.folder.join("pack")).unwrap_or_default();
            all.retain(|file| Path::extension(file).is_some_and(|it| it == "idx"));
            all
        })
    }
}

fn bytes_at<const N: usize>(file: &File, offset: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact_at(&mut bytes, offset).ok().map(|()| bytes)
}

/// Where a pack holds an object, by its index. One past 2 GiB is not looked up.
fn offset_in(index: &File, id: &Id) -> Option<u64> {
    let number = |offset| bytes_at(index, offset).map(u32::from_be_bytes).map(u64::from);
    let count_up_to = |first_byte: u8| number(8 + 4 * u64::from(first_byte));
    (bytes_at(index, 0)? == *INDEX_HEADER).then_some(())?;
    let [first_byte, ..] = *id;
    let mut low = first_byte.checked_sub(1).map_or(Some(0), count_up_to)?;
    let mut high = count_up_to(first_byte)?;
    while low < high {
        let middle = low.midpoint(high);
        match bytes_at::<20>(index, IDS_START + 20 * middle)?.cmp(id) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle,
            // The offsets follow the ids and their checksums.
            std::cmp::Ordering::Equal => {
                let offsets = IDS_START + 24 * count_up_to(u8::MAX)?;
                return number(offsets + 4 * middle).filter(|offset| *offset < 1 << 31);
            }
        }
    }
    None
}

/// A delta that names its base by id is rare on disk, and is left to git.
fn unpack(pack: &File, offset: u64, deltas_left: usize) -> Option<Vec<u8>> {
    // A checksum ends the pack, so this much is always there.
    let header: [u8; 20] = bytes_at(pack, offset)?;
    let (&first, mut rest) = header.split_first()?;
    let high_bits = if first & 0x80 == 0 { 0 } else { little_endian(&mut rest)? };
    let size = high_bits.checked_mul(16)? | usize::from(first & 0x0F);
    let distance = match (first >> 4) & 7 {
        1..=4 => None,
        OFFSET_DELTA => Some(varint(&mut rest)? as u64),
        _ => return None,
    };
    (size <= MAX_OBJECT_BYTES).then_some(())?;
    // Deflating never adds more than this.
    let mut stored = vec![0; size + size / 8 + 64];
    let length = pack.read_at(&mut stored, offset + (header.len() - rest.len()) as u64).ok()?;
    let bytes = decompress_to_vec_zlib_with_limit(stored.get(..length)?, size + 1).ok()?;
    let Some(distance) = distance else { return Some(bytes) };
    let base = unpack(pack, offset.checked_sub(distance)?, deltas_left.checked_sub(1)?)?;
    patched(&base, &bytes)
}

/// A delta is two sizes, then instructions that copy from the base or insert new bytes.
fn patched(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let (_, size) = (little_endian(&mut delta)?, little_endian(&mut delta)?);
    let mut result = Vec::new();
    while let Some(&instruction) = delta.split_off_first() {
        if instruction & 0x80 == 0 {
            result.extend_from_slice(delta.split_off(..usize::from(instruction))?);
        } else {
            // Each bit says whether one byte of the start or the length follows.
            let mut field = |bits: std::ops::Range<u8>| {
                bits.enumerate().try_fold(0, |sum, (place, bit)| match instruction >> bit & 1 {
                    0 => Some(sum),
                    _ => Some(sum | usize::from(*delta.split_off_first()?) << (8 * place)),
                })
            };
            let (start, length) = (field(0..4)?, field(4..7)?);
            let length = if length == 0 { 0x10000 } else { length };
            result.extend_from_slice(base.get(start..start + length)?);
        }
        (result.len() <= size.min(MAX_OBJECT_BYTES)).then_some(())?;
    }
    (result.len() == size).then_some(result)
}

/// A number in groups of seven bits, the lowest first.
fn little_endian(bytes: &mut &[u8]) -> Option<usize> {
    let mut value = 0;
    for shift in (0..35).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= usize::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
