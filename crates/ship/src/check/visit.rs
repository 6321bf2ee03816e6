//! One file while it is being checked, and where its faults go.

use std::collections::HashMap;

use url::Url;

use super::anchors::PendingAnchors;
use super::files::SiteFile;
use super::site::Site;
use super::{Check, SiteFault};

/// What one worker has gathered.
#[derive(Default)]
pub(super) struct WorkerResults {
    pub faults: Vec<SiteFault>,
    pub pending_anchors: PendingAnchors,
    /// Each outside address, as written, with where it leads and the files and lines that use it.
    pub outside: HashMap<String, (Url, Vec<(usize, u32)>)>,
    pub described: usize,
    pub undescribed: Vec<usize>,
}

/// One text file while it is being checked. Each `at` is a byte offset in `text`.
pub(super) struct Visit<'a> {
    pub site: &'a Site<'a>,
    pub file: &'a SiteFile,
    pub text: &'a str,
    pub results: &'a mut WorkerResults,
    /// What relative addresses start from: a path on the site's host, or another site.
    pub base: Result<String, Url>,
    /// The last offset whose line was asked for, and that line. Counting goes on from there.
    counted: (usize, u32),
}

impl<'a> Visit<'a> {
    pub fn new(
        site: &'a Site<'a>,
        file: &'a SiteFile,
        text: &'a str,
        results: &'a mut WorkerResults,
    ) -> Self {
        let base = Ok([site.url.path.as_str(), &file.path].concat());
        Self { site, file, text, results, base, counted: (0, 1) }
    }

    pub fn line(&mut self, at: usize) -> u32 {
        let (from, line) = self.counted;
        let at = at.min(self.text.len());
        let between = self.text.as_bytes().get(from.min(at)..from.max(at)).unwrap_or_default();
        let breaks = memchr::memchr_iter(b'\n', between).count() as u32;
        self.counted = (at, if at < from { line - breaks } else { line + breaks });
        self.counted.1
    }

    pub fn refuse(&mut self, check: Check, at: usize, problem: impl Into<String>) {
        let line = self.line(at);
        self.results.faults.push(SiteFault::new(check, &self.file.path, problem).at(line));
    }

    pub fn refuse_address(&mut self, check: Check, at: usize, address: &str, problem: &str) {
        let line = self.line(at);
        self.results
            .faults
            .push(SiteFault::new(check, &self.file.path, problem).at(line).about(address));
    }
}
