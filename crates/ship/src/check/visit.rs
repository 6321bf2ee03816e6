//! Reading one file, and handing it to the checks of its kind.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read};

use url::Url;

use super::anchors::PendingAnchors;
use super::files::{ContentType, MOST_TEXT, SiteFile};
use super::{Check, Site, SiteFault, css, listings, page};

/// How much of a file is looked at to tell text from other data.
const START: u64 = 8 << 10;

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

/// One text file while it is being checked. Places in it are byte offsets.
pub(super) struct Visit<'a> {
    pub site: &'a Site<'a>,
    pub file: &'a SiteFile,
    pub text: &'a str,
    pub results: &'a mut WorkerResults,
    /// What relative addresses start from: a path on the site's host, or another site.
    pub base: Result<String, Url>,
    /// An offset and its line, so that no line is counted twice.
    counted: (usize, u32),
}

pub(super) fn visit(
    site: &Site<'_>,
    file: &SiteFile,
    results: &mut WorkerResults,
    bytes: &mut Vec<u8>,
) {
    let mut refuse =
        |check, problem| results.faults.push(SiteFault::new(check, &file.path, problem));
    let (size, is_text) = match read(site, file, bytes) {
        Ok(read) => read,
        Err(error) => return refuse(Check::Symlink, format!("cannot be read: {error}")),
    };
    let check = match file.kind {
        ContentType::Page => Check::PageSize,
        ContentType::Image => Check::ImageSize,
        ContentType::Style | ContentType::Script => Check::CodeSize,
        ContentType::Other => Check::FileSize,
    };
    let budget = site.policy.size_budget(check);
    if size > budget {
        refuse(check, format!("is {}, over the budget of {}", amount(size), amount(budget)));
    }
    if is_text && size > MOST_TEXT {
        let problem = format!("has over {} of text, too much to search", amount(MOST_TEXT));
        return refuse(Check::Secret, problem);
    }
    if let Some(source) = site.private.copy_of(bytes) {
        return refuse(Check::PrivateFile, format!("is a copy of the private file {source}"));
    }
    if !is_text {
        return;
    }
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let base = Ok([site.url.path.as_str(), &file.path].concat());
    let mut visit = Visit { site, file, text: &text, results, base, counted: (0, 1) };
    match file.kind {
        ContentType::Page => page::check(&mut visit),
        ContentType::Style => css::check(&mut visit, &text, 0),
        ContentType::Script => site.wording.check_script(&mut visit, &text, 0),
        ContentType::Image => {}
        ContentType::Other => listings::check(&mut visit),
    }
    site.wording.check_file(&mut visit);
}

/// The file's size, and whether it is text. Other data is read to its end only to be compared.
fn read(site: &Site<'_>, file: &SiteFile, bytes: &mut Vec<u8>) -> io::Result<(u64, bool)> {
    let opened = fs::File::open(site.files.folder.join(&file.path))?;
    let size = opened.metadata()?.len();
    bytes.clear();
    let is_text = matches!(file.kind, ContentType::Page | ContentType::Style | ContentType::Script)
        || {
            (&opened).take(START).read_to_end(bytes)?;
            encoding_rs::Encoding::for_bom(bytes).is_some()
                || (memchr::memchr(0, bytes).is_none() && !bytes.starts_with(b"%PDF"))
        };
    if (is_text && size <= MOST_TEXT) || site.private.may_be_copy(size) {
        let start = bytes.len();
        bytes.resize(start.max(size as usize), 0);
        (&opened).read_exact(bytes.get_mut(start..).unwrap_or_default())?;
    }
    Ok((size, is_text))
}

fn amount(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} bytes"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

impl Visit<'_> {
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
