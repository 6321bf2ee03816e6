//! The files in a tar archive, which may be packed with gzip, or in a zip archive.
//!
//! A damaged or cut-off archive gives the members that come before the damage.

use std::borrow::Cow;

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

/// How much of an archive is read, and how much of a gzip stream is unpacked.
pub(crate) const MAX_ARCHIVE_BYTES: usize = 16 << 20;
const TAR_BLOCK: usize = 512;

pub(crate) struct Archive(Vec<u8>);

pub(crate) struct Member<'a> {
    pub name: Cow<'a, str>,
    /// The length of its contents.
    pub size: usize,
    stored: &'a [u8],
    is_deflated: bool,
}

impl Member<'_> {
    pub fn holds(&self, bytes: &[u8]) -> bool {
        self.size == bytes.len()
            && match self.is_deflated {
                true => inflated(self.stored, self.size) == bytes,
                false => self.stored == bytes,
            }
    }
}

impl Archive {
    pub fn new(bytes: Vec<u8>) -> Self {
        let unpacked = gzip_body(&bytes).map(|body| inflated(body, MAX_ARCHIVE_BYTES));
        Self(unpacked.unwrap_or(bytes))
    }

    pub fn unpacked_bytes(&self) -> usize {
        self.0.len()
    }

    /// All but its folders. Empty if the format is another.
    pub fn members(&self) -> Vec<Member<'_>> {
        let mut members = Vec::new();
        match self.0.starts_with(b"PK\x03\x04") {
            true => zip_members(&self.0, &mut members),
            false => tar_members(&self.0, &mut members),
        };
        members.retain(|member| !member.name.ends_with('/'));
        members
    }
}

/// As much as can be unpacked, up to `limit` bytes.
fn inflated(stream: &[u8], limit: usize) -> Vec<u8> {
    decompress_to_vec_with_limit(stream, limit).unwrap_or_else(|mut error| {
        // The rest of the buffer was never filled.
        if error.status != TINFLStatus::HasMoreOutput {
            let filled = error.output.iter().rposition(|byte| *byte != 0);
            error.output.truncate(filled.map_or(0, |last| last + 1));
        }
        error.output
    })
}

/// What follows the header, whose optional fields are in RFC 1952.
fn gzip_body(bytes: &[u8]) -> Option<&[u8]> {
    let flags = *bytes.strip_prefix(b"\x1f\x8b\x08")?.first()?;
    let mut rest = bytes.get(10..)?;
    if flags & 4 != 0 {
        rest = rest.get(2 + little_endian(rest, 0, 2)?..)?;
    }
    for _name_or_comment in [8, 16].into_iter().filter(|flag| flags & flag != 0) {
        rest = rest.get(until_nul(rest).len() + 1..)?;
    }
    rest.get(if flags & 2 != 0 { 2 } else { 0 }..)
}

fn tar_members<'a>(mut rest: &'a [u8], members: &mut Vec<Member<'a>>) -> Option<()> {
    let mut long_name = None;
    loop {
        let (header, after) = rest.split_at_checked(TAR_BLOCK)?;
        let field = |start: usize, length: usize| header.get(start..start + length).map(until_nul);
        let size = usize::from_str_radix(str::from_utf8(field(124, 12)?).ok()?.trim(), 8).ok()?;
        let stored = after.get(..size).unwrap_or(after);
        match header.get(156)? {
            // GNU's and POSIX's ways to give the next member a long name.
            b'L' => long_name = Some(until_nul(stored)),
            b'x' => long_name = stored.split(|byte| *byte == b'\n').find_map(pax_path),
            b'g' | b'K' => {}
            b'5' => long_name = None,
            _ => {
                let folder = field(345, 155).filter(|it| !it.is_empty());
                let name = match (long_name.take(), folder) {
                    (Some(name), _) => String::from_utf8_lossy(name),
                    (None, Some(folder)) if field(257, 6)? == b"ustar" => {
                        let path = [folder, b"/", field(0, 100)?].concat();
                        String::from_utf8_lossy(&path).into_owned().into()
                    }
                    (None, _) => String::from_utf8_lossy(field(0, 100)?),
                };
                members.push(Member { name, size, stored, is_deflated: false });
            }
        }
        rest = after.get(size.checked_next_multiple_of(TAR_BLOCK)?..)?;
    }
}

/// The value of a record `LENGTH path=VALUE`.
fn pax_path(record: &[u8]) -> Option<&[u8]> {
    record.splitn(2, |byte| *byte == b' ').nth(1)?.strip_prefix(b"path=")
}

/// Reads the central directory, which the record at the end of the archive points to.
fn zip_members<'a>(bytes: &'a [u8], members: &mut Vec<Member<'a>>) -> Option<()> {
    let end = bytes.windows(4).rposition(|four| four == b"PK\x05\x06")?;
    let mut entry = bytes.get(little_endian(bytes, end + 16, 4)?..)?;
    while entry.starts_with(b"PK\x01\x02") {
        let number = |start, length| little_endian(entry, start, length);
        let name_end = 46 + number(28, 2)?;
        let stored = || {
            let local = bytes.get(number(42, 4)?..)?;
            let start = 30 + little_endian(local, 26, 2)? + little_endian(local, 28, 2)?;
            local.get(start..)?.get(..number(20, 4)?)
        };
        members.push(Member {
            name: String::from_utf8_lossy(entry.get(46..name_end)?),
            size: number(24, 4)?,
            stored: stored().unwrap_or_default(),
            is_deflated: number(10, 2)? == 8,
        });
        entry = entry.get(name_end + number(30, 2)? + number(32, 2)?..)?;
    }
    Some(())
}

fn little_endian(bytes: &[u8], start: usize, length: usize) -> Option<usize> {
    let digits = bytes.get(start..)?.get(..length)?.iter().rev();
    Some(digits.fold(0, |number, byte| number << 8 | usize::from(*byte)))
}

fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|byte| *byte == 0).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use miniz_oxide::deflate::compress_to_vec;

    use super::*;

    fn entry(name: &str, kind: u8, contents: &str) -> Vec<u8> {
        let mut bytes = vec![0; 2 * TAR_BLOCK];
        let size = format!("{:011o}", contents.len());
        for (start, text) in [(0, name), (124, &size), (TAR_BLOCK, contents)] {
            bytes.splice(start..start + text.len(), text.bytes());
        }
        bytes.splice(156..157, [kind]);
        bytes
    }

    fn names(bytes: &[u8]) -> Vec<String> {
        Archive::new(bytes.to_vec()).members().iter().map(|it| it.name.to_string()).collect()
    }

    #[test]
    fn an_archive_that_is_cut_off_or_damaged_gives_what_comes_before() {
        let long_name = entry("././@LongLink", b'L', "a/long name\0");
        let tar = [entry("one", b'0', "1"), long_name, entry("a/lo", b'0', "2")].concat();
        let gzip = [b"\x1f\x8b\x08\x08\0\0\0\0\0\0a.tar\0", &compress_to_vec(&tar, 6)[..]].concat();
        let all = ["one", "a/long name"].map(str::to_owned);
        for archive in [tar, gzip] {
            assert_eq!(names(&archive), all);
            for (length, byte) in archive.iter().enumerate() {
                let (start, rest) = archive.split_at(length);
                assert!(all.starts_with(&names(start)), "{length}");
                names(&[start, &[!byte], rest].concat());
            }
        }
    }
}
