//! Reading the log in blocks, on every core, and parsing only the lines that can match.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use jiff::Timestamp;
use memchr::memmem::{self, Finder};
use memchr::{memchr, memrchr};
use rayon::prelude::*;
use vetogate_authority::Logged;

use super::Filter;

const BLOCK_BYTES: u64 = 256 << 10;
const BLOCKS_AT_ONCE: u64 = 32;
/// How far past a block to read at a time, for the end of its last line.
const OVERHANG_BYTES: u64 = 4 << 10;

pub struct Search<'a> {
    file: File,
    size: u64,
    filter: &'a Filter,
    /// Text that the line of every matching entry holds, likely the rarest first.
    needles: Vec<Finder<'static>>,
}

impl<'a> Search<'a> {
    pub fn new(file: File, filter: &'a Filter) -> io::Result<Self> {
        let needles = filter.needles().iter().map(|it| Finder::new(it).into_owned()).collect();
        Ok(Self { size: file.metadata()?.len(), file, filter, needles })
    }

    /// Hands `show` the text of the matching entries, oldest first. Returns whether there was any.
    pub fn all(
        &self,
        render: impl Fn(&Logged) -> String + Sync,
        mut show: impl FnMut(&str) -> io::Result<()>,
    ) -> io::Result<bool> {
        let mut found = false;
        for wave in self.waves() {
            for text in self.matching(wave, &render)?.iter().filter(|texts| !texts.is_empty()) {
                found = true;
                show(&text.concat())?;
            }
        }
        Ok(found)
    }

    /// The last matching entries, oldest first. It reads from the end.
    pub fn last(&self, most: usize) -> io::Result<Vec<Logged>> {
        let mut found = Vec::new();
        for wave in self.waves().rev() {
            if found.len() >= most {
                break;
            }
            found.extend(self.matching(wave, Logged::clone)?.into_iter().flatten().rev());
        }
        found.truncate(most);
        found.reverse();
        Ok(found)
    }

    fn waves(&self) -> std::ops::Range<u64> {
        0..self.size.div_ceil(BLOCK_BYTES * BLOCKS_AT_ONCE)
    }

    fn matching<T: Send>(
        &self,
        wave: u64,
        keep: impl Fn(&Logged) -> T + Sync,
    ) -> io::Result<Vec<Vec<T>>> {
        let of_block = |buffer: &mut Vec<u8>, block: u64| {
            let candidates = self.candidates(self.lines_from(block * BLOCK_BYTES, buffer)?);
            let entries = candidates.filter_map(|line| serde_json::from_slice(line).ok());
            Ok(entries.filter(|logged| self.filter.takes(logged)).map(|it| keep(&it)).collect())
        };
        let blocks = wave * BLOCKS_AT_ONCE..(wave + 1) * BLOCKS_AT_ONCE;
        blocks.into_par_iter().map_init(Vec::new, of_block).collect()
    }

    /// The whole lines that begin in the block at `start`.
    fn lines_from<'b>(&self, start: u64, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]> {
        if start >= self.size {
            return Ok(&[]);
        }
        // The byte before tells whether the block begins with a line.
        let (from, mut end) = (start.saturating_sub(1), self.size.min(start + BLOCK_BYTES));
        let own = (end - from) as usize;
        buffer.resize(own, 0);
        self.file.read_exact_at(buffer, from)?;
        let first = if start == 0 { 0 } else { memchr(b'\n', buffer).map_or(own, |it| it + 1) };
        while first < own && end < self.size && !buffer.ends_with(b"\n") {
            let mut more = vec![0; OVERHANG_BYTES.min(self.size - end) as usize];
            self.file.read_exact_at(&mut more, end)?;
            more.truncate(memchr(b'\n', &more).map_or(more.len(), |it| it + 1));
            end += more.len() as u64;
            buffer.append(&mut more);
        }
        Ok(buffer.get(first..).unwrap_or_default())
    }

    fn candidates<'b>(&'b self, mut rest: &'b [u8]) -> impl Iterator<Item = &'b [u8]> {
        let next = move || {
            let hit = self.needles.first().map_or(Some(0), |needle| needle.find(rest))?;
            let (before, after) = rest.split_at_checked(hit).filter(|_| !rest.is_empty())?;
            let start = memrchr(b'\n', before).map_or(0, |it| it + 1);
            let end = memchr(b'\n', after).map_or(rest.len(), |it| hit + it + 1);
            let line = rest.get(start..end);
            rest = rest.get(end..)?;
            line
        };
        let is_timed = self.filter.since.or(self.filter.until).is_some();
        let time_key = memmem::Finder::new(r#""time":""#);
        let time = move |line: &[u8]| {
            let value = line.get(time_key.find(line)? + time_key.needle().len()..)?;
            str::from_utf8(value.get(..memchr(b'"', value)?)?).ok()?.parse::<Timestamp>().ok()
        };
        std::iter::from_fn(next).filter(move |line| {
            self.needles.iter().skip(1).all(|needle| needle.find(line).is_some())
                && (!is_timed || time(line).is_none_or(|time| self.filter.is_in_time(time)))
        })
    }
}

impl Filter {
    fn needles(&self) -> Vec<String> {
        let plain_part =
            |pattern: &String| pattern.split('*').max_by_key(|it| it.len()).map(as_logged);
        let folder = self.project.as_ref().map(|it| it.components().as_path().to_string_lossy());
        let needles = [
            self.session.as_deref().map(|start| format!("\"session\":\"{}", as_logged(start))),
            self.grep.as_deref().map(as_logged),
            self.rule.as_ref().and_then(plain_part),
            self.to.map(|status| format!("\"to\":\"{}\"", status.name())),
            folder.as_deref().map(as_logged),
            self.actor.as_ref().and_then(plain_part),
        ];
        needles.into_iter().flatten().filter(|it| !it.is_empty() && !it.ends_with(":\"")).collect()
    }
}

/// Text as it stands inside a JSON string.
fn as_logged(text: &str) -> String {
    let quoted = serde_json::json!(text).to_string();
    quoted.get(1..quoted.len() - 1).unwrap_or_default().to_owned()
}
