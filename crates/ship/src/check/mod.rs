//! The checks of a built site.
//!
//! The folder is listed once. Workers then read each file once, and settle every address against
//! that list as they meet it. Only anchors and outside links wait for the end.

mod address;
mod anchors;
mod commands;
mod css;
mod exceptions;
mod files;
mod html;
mod links;
mod listings;
mod outside;
mod page;
mod redirects;
mod report;
mod secrets;
mod site_url;
mod visit;
mod wording;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{io, thread};

pub use report::{AppliedException, SiteFault, SiteReport};
use url::Url;
use vetogate_policy::Policy;
pub use vetogate_policy::sections::check::Check;

use self::anchors::Anchors;
use self::exceptions::Exceptions;
use self::files::SiteFiles;
use self::redirects::Redirects;
use self::site_url::SiteUrl;
use self::visit::WorkerResults;
use self::wording::Wording;
use crate::private::Passages;

/// A site to check, and what the checks need from outside it.
pub struct Job<'a> {
    pub folder: &'a Path,
    /// The project's root.
    pub root: &'a Path,
    pub policy: &'a Policy,
    pub private: &'a Passages,
    /// Where the site will be served, or only the path of that. Without it, the site's own
    /// sitemap and canonical link are believed.
    pub url: Option<&'a str>,
    pub outside_links: bool,
    /// Whether a person has agreed to the policy's commands. If not, each is a fault.
    pub may_run_commands: bool,
    /// Given a file and its lower-case path from the site's top, which starts with a slash.
    pub is_secret_file: &'a dyn Fn(&Path, &str) -> bool,
    pub client: ClientFactory,
}

/// Makes an HTTP client for one address and time limit. It follows no redirects.
pub type ClientFactory = fn(&Url, Duration) -> ureq::Agent;

#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    #[error("cannot read the folder {}: {}", .0.display(), .1)]
    Folder(PathBuf, io::Error),
    #[error("`{0}` is not a site's address: write it like https://example.com/ or /docs/")]
    Address(String),
    #[error("cannot prepare the checks: {0}")]
    Preparing(String),
    #[error("the checks stopped before their end")]
    Stopped,
}

/// What all workers share.
struct Site<'a> {
    policy: &'a Policy,
    private: &'a Passages,
    files: SiteFiles,
    url: SiteUrl,
    redirects: Redirects,
    anchors: Anchors,
    wording: Wording,
    outside_links: bool,
}

pub fn check(job: &Job<'_>) -> Result<SiteReport, CheckError> {
    let mut faults = Vec::new();
    let files = SiteFiles::list(job.folder, &mut faults)
        .map_err(|error| CheckError::Folder(job.folder.to_owned(), error))?;
    faults.extend(files.faults_of_names(job.is_secret_file));
    let exceptions = Exceptions::of(job.policy)?;
    let site = Site {
        policy: job.policy,
        private: job.private,
        url: SiteUrl::find(job.url, &files)?,
        redirects: Redirects::of(&files),
        anchors: Anchors::for_files(files.len()),
        wording: Wording::load(job.policy, job.root)?,
        outside_links: job.outside_links || job.policy.checks_outside_links(),
        files,
    };
    let mut results = site.visit_all()?;
    for own in &mut results {
        faults.append(&mut own.faults);
        faults.extend(own.pending_anchors.faults(&site));
    }
    faults.extend(page::missing_descriptions(&site, &results));
    faults.extend(outside::faults(&site, &results, &exceptions, job.client)?);
    faults.extend(commands::faults(job, &site.files.folder));

    let ran = |check: &&Check| match check {
        Check::OutsideLink => site.outside_links,
        Check::Command => job.policy.check_commands().next().is_some(),
        _ => true,
    };
    let checks = Check::ALL.iter().filter(ran).copied().collect();
    Ok(SiteReport::new(&site, checks, faults, &exceptions))
}

impl Site<'_> {
    fn visit_all(&self) -> Result<Vec<WorkerResults>, CheckError> {
        let next = AtomicUsize::new(0);
        let work = || {
            let (mut results, mut buffer) = (WorkerResults::default(), Vec::new());
            while let Some(file) = self.files.get(next.fetch_add(1, Ordering::Relaxed)) {
                visit::visit(self, file, &mut results, &mut buffer);
            }
            results
        };
        in_parallel(thread::available_parallelism().map_or(1, NonZero::get), work)
    }
}

/// What each of several threads made of the same work.
fn in_parallel<T: Send>(threads: usize, work: impl Fn() -> T + Sync) -> Result<Vec<T>, CheckError> {
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(&work)).collect();
        workers.into_iter().map(|worker| worker.join().map_err(|_| CheckError::Stopped)).collect()
    })
}
