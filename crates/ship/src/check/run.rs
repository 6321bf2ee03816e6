//! Runs every check.

use std::num::NonZero;
use std::thread;

use super::anchors::Anchors;
use super::exceptions::Exceptions;
use super::files::SiteFiles;
use super::matchers::Matchers;
use super::parallel::in_parallel;
use super::redirects::Redirects;
use super::site::Site;
use super::site_url::SiteUrl;
use super::visit::WorkerResults;
use super::{Check, CheckError, Job, SiteReport, commands, contents, outside, page};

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
        matchers: Matchers::load(job.policy, job.root)?,
        outside_links: job.outside_links || job.policy.checks_outside_links(),
        files,
    };
    let mut results = check_files(&site)?;
    for own in &mut results {
        faults.append(&mut own.faults);
        faults.extend(own.pending_anchors.faults(&site.anchors, &site.files));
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

fn check_files(site: &Site<'_>) -> Result<Vec<WorkerResults>, CheckError> {
    let threads = thread::available_parallelism().map_or(1, NonZero::get);
    let check = |(results, buffer): &mut (WorkerResults, Vec<u8>), file: &_| {
        contents::check(site, file, results, buffer);
    };
    let workers = in_parallel(threads, site.files.as_slice(), check)?;
    Ok(workers.into_iter().map(|(results, _)| results).collect())
}
