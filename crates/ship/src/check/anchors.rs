//! The anchors of each page, and the links to anchors on pages that have not been read yet.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::OnceLock;

use super::files::SiteFiles;
use super::urls::decoded;
use super::{Check, SiteFault};

/// Stores a 64-bit hash of each name, to keep large sites in little memory.
pub(super) struct Anchors {
    hasher: RandomState,
    /// Sorted. Stays unset for a file whose anchors are not checked, such as a redirect page.
    by_file: Vec<OnceLock<Box<[u64]>>>,
}

/// One worker's links that cannot be checked yet. A menu repeats the same few on every page, so
/// each is stored once, with the files and lines that use it.
#[derive(Default)]
pub(super) struct PendingAnchors(HashMap<(usize, Box<str>), Vec<FileAndLine>>);

type FileAndLine = (u32, u32);

impl Anchors {
    pub fn for_files(count: usize) -> Self {
        Self { hasher: RandomState::new(), by_file: vec![OnceLock::new(); count] }
    }

    pub fn hash(&self, name: &str) -> u64 {
        self.hasher.hash_one(name)
    }

    pub fn set(&self, file: usize, mut hashes: Vec<u64>) {
        hashes.sort_unstable();
        if let Some(own) = self.by_file.get(file) {
            own.get_or_init(|| hashes.into());
        }
    }

    /// `None` while the file has not been read. Browsers try the fragment as written, then decoded.
    pub fn has(&self, file: usize, fragment: &str) -> Option<bool> {
        let hashes = self.by_file.get(file)?.get()?;
        let has = |name: &str| hashes.binary_search(&self.hash(name)).is_ok();
        Some(has(fragment) || has(&decoded(fragment)))
    }
}

/// The part of a fragment that must name an element. Browsers know `#top` and `#:~:text=`, and
/// `#/route`, `#!route` and `#key=value` are for scripts.
pub(super) fn element_name(fragment: &str) -> Option<&str> {
    let name = fragment.split_once(":~:").map_or(fragment, |(name, _)| name);
    let is_for_script = name.starts_with(['/', '!']) || name.contains('=');
    (!name.is_empty() && !name.eq_ignore_ascii_case("top") && !is_for_script).then_some(name)
}

impl PendingAnchors {
    pub fn add(&mut self, target: usize, address: &str, from: usize, line: u32) {
        self.0.entry((target, address.into())).or_default().push((from as u32, line));
    }

    pub fn faults(&self, anchors: &Anchors, files: &SiteFiles) -> Vec<SiteFault> {
        let mut faults = Vec::new();
        for ((target, address), uses) in &self.0 {
            let name = address.split_once('#').and_then(|(_, it)| element_name(it));
            if name.and_then(|name| anchors.has(*target, name)) == Some(false) {
                faults.extend(uses.iter().filter_map(|&(from, line)| {
                    let file = &files.get(from as usize)?.path;
                    let fault = SiteFault::new(Check::Anchor, file, "names no place on that page");
                    Some(fault.at(line).about(address))
                }));
            }
        }
        faults
    }
}
