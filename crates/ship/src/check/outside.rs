//! Asking other sites whether their pages are still there.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use url::Url;

use super::address::is_local;
use super::exceptions::Exceptions;
use super::visit::Notes;
use super::{Check, CheckError, Client, Fault, Site, in_parallel};

const HOSTS_AT_ONCE: usize = 16;
const PATIENCE: Duration = Duration::from_secs(15);
const MOST_REDIRECTS: usize = 10;

/// Each address of one host, with the faults that it would be if it did not answer.
type Host<'a> = BTreeMap<&'a Url, Vec<Fault>>;

enum Failure {
    Gone(String),
    /// Worth a second try.
    Erring(u16),
    Unreachable(String),
}

pub(super) fn faults(
    site: &Site<'_>,
    notes: &[Notes],
    exceptions: &Exceptions<'_>,
    client: Client,
) -> Result<Vec<Fault>, CheckError> {
    let mut hosts: BTreeMap<&str, Host<'_>> = BTreeMap::new();
    for (address, (url, uses)) in notes.iter().flat_map(|it| &it.outside) {
        for (file, line) in uses.iter().filter_map(|it| Some((site.files.get(it.0)?, it.1))) {
            let fault = |check| Fault::new(check, &file.path, "").at(line).about(address);
            // A page cannot make this machine call its own network, unless the policy agrees.
            let may_fetch = !is_local(url) || exceptions.cover(&fault(Check::Localhost));
            let fault = fault(Check::OutsideLink);
            if may_fetch && !exceptions.cover(&fault) {
                hosts.entry(url.authority()).or_default().entry(url).or_default().push(fault);
            }
        }
    }
    let (hosts, next) = (Vec::from_iter(hosts.values()), AtomicUsize::new(0));
    let work = || {
        let mut faults = Vec::new();
        while let Some(host) = hosts.get(next.fetch_add(1, Ordering::Relaxed)) {
            faults.extend(ask(host, client));
        }
        faults
    };
    Ok(in_parallel(hosts.len().min(HOSTS_AT_ONCE), work)?.concat())
}

/// One request at a time, so that no host is flooded. One that is down is waited for only once.
fn ask(host: &Host<'_>, client: Client) -> Vec<Fault> {
    let (mut faults, mut down) = (Vec::new(), None);
    for (url, uses) in host {
        let outcome = match down.clone() {
            Some(reason) => Err(Failure::Unreachable(reason)),
            None => fetch(url, client).or_else(|failure| match failure {
                Failure::Gone(_) => Err(failure),
                _ => fetch(url, client),
            }),
        };
        let problem = match outcome {
            Ok(()) => continue,
            Err(Failure::Gone(problem)) => problem,
            Err(Failure::Erring(status)) => format!("answers with the error {status}"),
            Err(Failure::Unreachable(reason)) => {
                format!("cannot be reached: {}", down.insert(reason))
            }
        };
        faults.extend(uses.iter().map(|it| Fault { problem: problem.clone(), ..it.clone() }));
    }
    faults
}

fn fetch(first: &Url, client: Client) -> Result<(), Failure> {
    let mut url = first.clone();
    for _ in 0..=MOST_REDIRECTS {
        let response = client(&url, PATIENCE).get(url.as_str()).call().map_err(|error| {
            match (url.authority() == first.authority(), error) {
                (
                    true,
                    error @ (ureq::Error::HostNotFound
                    | ureq::Error::Timeout(ureq::Timeout::Connect)),
                ) => Failure::Unreachable(error.to_string()),
                (_, error) => Failure::Gone(format!("cannot be fetched: {error}")),
            }
        })?;
        let location = response.headers().get("location").and_then(|it| it.to_str().ok());
        match (response.status().as_u16(), location.and_then(|it| url.join(it).ok())) {
            (300..400, Some(next)) if is_local(&next) && next.origin() != first.origin() => {
                return Err(Failure::Gone("forwards to a local address".to_owned()));
            }
            (300..400, Some(next)) => url = next,
            (status @ (404 | 410), _) => {
                return Err(Failure::Gone(format!("is gone: the answer is {status}")));
            }
            (status @ 500..600, _) => return Err(Failure::Erring(status)),
            // A site that wants a login, or turns programs away, is still there.
            _ => return Ok(()),
        }
    }
    Err(Failure::Gone("forwards without end".to_owned()))
}
