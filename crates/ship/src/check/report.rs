//! What the checks found.

use serde::Serialize;
use vetogate_text::{counted, excerpt};

use super::exceptions::Exceptions;
use super::files::ContentType;
use super::site::Site;
use super::{AppliedException, Check, SiteFault};

const VERSION: u32 = 1;
const ADDRESS_BYTES: usize = 300;

#[derive(Debug, Serialize)]
pub struct SiteReport {
    pub version: u32,
    passed: bool,
    /// Where the site was taken to be served.
    pub url: String,
    pub pages: usize,
    pub files: usize,
    /// The checks that ran.
    pub checks: Vec<Check>,
    /// In order of check, file and line.
    pub faults: Vec<SiteFault>,
    pub exceptions: Vec<AppliedException>,
}

impl SiteReport {
    pub(super) fn new(
        site: &Site<'_>,
        checks: Vec<Check>,
        mut faults: Vec<SiteFault>,
        exceptions: &Exceptions<'_>,
    ) -> Self {
        faults.sort_unstable();
        faults.dedup();
        let exceptions = exceptions.apply(&mut faults);
        for address in faults.iter_mut().filter_map(|fault| fault.address.as_mut()) {
            *address = excerpt(address, ADDRESS_BYTES);
        }
        Self {
            version: VERSION,
            passed: faults.is_empty(),
            url: site.url.to_string(),
            pages: site.files.iter().filter(|file| file.kind == ContentType::Page).count(),
            files: site.files.len(),
            checks,
            faults,
            exceptions,
        }
    }

    pub fn passed(&self) -> bool {
        self.passed
    }

    pub fn summary(&self) -> String {
        let (checks, pages) = (counted(self.checks.len(), "check"), counted(self.pages, "page"));
        match self.faults.chunk_by(|a, b| a.check == b.check).count() {
            0 => format!("{checks} passed on {pages}"),
            failed => {
                let faults = counted(self.faults.len(), "fault");
                format!("{failed} of {checks} failed on {pages}, with {faults}")
            }
        }
    }
}
