//! An index of the private tier's text.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use vetogate_authority::{Disclosure, Permit};
use vetogate_policy::Policy;
use vetogate_sys::{FileError, files};
use vetogate_text::{SNIFFED_BYTES, looks_binary};

use super::shingles;
use super::sources::{IndexedFile, sources};

const MAX_TEXT_BYTES: u64 = 256 << 20;
/// A shorter file, such as an empty one, can equal another by chance.
const MIN_COPY_BYTES: u64 = 16;
/// The size of a one-hash Bloom filter, which spares most lookups in the map.
const BLOOM_BITS_PER_RUN: usize = 16;

/// The default value finds nothing.
#[derive(Default, Serialize, Deserialize)]
pub struct Passages {
    files: Vec<IndexedFile>,
    /// For each run of words, the first of `files` that holds it.
    runs: HashMap<u64, usize>,
    bloom: Vec<u64>,
    by_size: HashMap<u64, Vec<usize>>,
    released: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Copied<'a> {
    /// Bytes of the text that was searched.
    pub span: Range<usize>,
    /// The private file that holds the passage.
    pub source: &'a str,
}

impl Passages {
    /// `released` holds the texts that a person has approved for disclosure. Passages that also
    /// occur in them, or in an authority file, do not count as private.
    pub(super) fn load(
        policy: &Policy,
        root: &Path,
        home: &Path,
        released: &[Permit<Disclosure>],
    ) -> Result<Self, FileError> {
        if !policy.has_private_tier() {
            return Ok(Self::default());
        }
        let (files, open): (Vec<_>, Vec<_>) =
            sources(policy, root, home)?.into_iter().partition(|it| it.is_private);
        let (mut passages, mut budget) = (Self::default(), MAX_TEXT_BYTES);
        for (index, file) in files.iter().enumerate() {
            passages.by_size.entry(file.size).or_default().push(index);
            shingles::each(&text_of(file, &mut budget)?, |run, _| {
                passages.runs.entry(run).or_insert(index);
            });
        }
        for file in open.iter().filter(|_| !files.is_empty()) {
            passages.forget(&text_of(file, &mut budget)?);
        }
        let released: Vec<_> = released.iter().map(|permit| permit.text.clone()).collect();
        released.iter().for_each(|text| passages.forget(text));
        let words = (passages.runs.len() * BLOOM_BITS_PER_RUN / 64).next_power_of_two();
        let mut bloom = vec![0; words];
        for (word, bit) in passages.runs.keys().map(|&run| bloom_bit(run, words)) {
            bloom.get_mut(word).into_iter().for_each(|word| *word |= bit);
        }
        Ok(Self { files, bloom, released, ..passages })
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Each stretch of eight words or more that a private file holds too.
    pub fn find(&self, text: &str) -> Vec<Copied<'_>> {
        let mut found: Vec<Copied<'_>> = Vec::new();
        if self.runs.is_empty() {
            return found;
        }
        shingles::each(text, |run, span| {
            let Some(source) = self.file_with(run) else { return };
            match found.last_mut().filter(|last| span.start < last.span.end) {
                Some(last) => last.span.end = span.end,
                None => found.push(Copied { span, source }),
            }
        });
        found
    }

    /// False if no private file has this size, which spares reading a file for [`Self::copy_of`].
    pub fn may_be_copy(&self, size: u64) -> bool {
        size >= MIN_COPY_BYTES && self.by_size.contains_key(&size)
    }

    /// The private file that has exactly these bytes.
    pub fn copy_of(&self, bytes: &[u8]) -> Option<&str> {
        let size = bytes.len() as u64;
        if !self.may_be_copy(size) || self.released.iter().any(|text| text.as_bytes() == bytes) {
            return None;
        }
        let is_same =
            |file: &&IndexedFile| files::read(&file.path, usize::MAX).is_ok_and(|own| own == bytes);
        let alike = self.by_size.get(&size)?.iter().filter_map(|&index| self.files.get(index));
        alike.into_iter().find(is_same).map(|file| file.name.as_str())
    }

    fn forget(&mut self, text: &str) {
        shingles::each(text, |run, _| {
            self.runs.remove(&run);
        });
    }

    fn file_with(&self, run: u64) -> Option<&str> {
        let (word, bit) = bloom_bit(run, self.bloom.len());
        self.bloom.get(word).filter(|word| *word & bit != 0)?;
        Some(&self.files.get(*self.runs.get(&run)?)?.name)
    }
}

/// The word and the bit of a run's hash in a Bloom filter of `words` words, a power of two.
fn bloom_bit(run: u64, words: usize) -> (usize, u64) {
    ((run >> 6) as usize & (words - 1), 1 << (run & 63))
}

/// Empty for a file that is not text. `budget` is how much more text may be read.
fn text_of(file: &IndexedFile, budget: &mut u64) -> Result<String, FileError> {
    let failed = FileError::on("read", &file.path);
    if looks_binary(&files::read(&file.path, SNIFFED_BYTES).map_err(&failed)?) {
        return Ok(String::new());
    }
    let too_much = || {
        failed(io::Error::other("the private and authority files hold more than 256 MiB of text"))
    };
    *budget = budget.checked_sub(file.size).ok_or_else(too_much)?;
    Ok(String::from_utf8_lossy(&files::read(&file.path, usize::MAX).map_err(&failed)?).into_owned())
}
