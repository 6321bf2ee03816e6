//! Asking other sites whether their pages are still there.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use url::Url;
use vetogate_text::redirects::{self, Hop, RedirectError};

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
    redirects::follow(first.clone(), MOST_REDIRECTS, |url| {
        if is_local(url) && url.origin() != first.origin() {
            return Err(Failure::Gone("forwards to a local address".to_owned()));
        }
        let response = client(url, PATIENCE).get(url.as_str()).call().map_err(|error| {
            let is_down = matches!(
                error,
                ureq::Error::HostNotFound | ureq::Error::Timeout(ureq::Timeout::Connect)
            );
            match is_down && url.authority() == first.authority() {
                true => Failure::Unreachable(error.to_string()),
                false => Failure::Gone(format!("cannot be fetched: {error}")),
            }
        })?;
        let location = response.headers().get("location").and_then(|it| it.to_str().ok());
        match (response.status().as_u16(), location) {
            (300..400, Some(next)) => Ok(Hop::Redirect(next.to_owned())),
            (status @ (404 | 410), _) => {
                Err(Failure::Gone(format!("is gone: the answer is {status}")))
            }
            (status @ 500..600, _) => Err(Failure::Erring(status)),
            // A site that wants a login, or turns programs away, is still there.
            _ => Ok(Hop::Done(())),
        }
    })
}

impl From<RedirectError> for Failure {
    fn from(error: RedirectError) -> Self {
        Self::Gone(match error {
            RedirectError::TooMany(_) => "forwards without end".to_owned(),
            RedirectError::Invalid(_) => "forwards to an address that is not valid".to_owned(),
        })
    }
}
