//! Asking other sites whether their pages are still there.

use std::collections::BTreeMap;
use std::time::Duration;

use url::Url;
use vetogate_text::redirects::{self, Hop, RedirectError};

use super::exceptions::Exceptions;
use super::parallel::in_parallel;
use super::site::Site;
use super::urls::is_local;
use super::visit::WorkerResults;
use super::{Check, CheckError, ClientFactory, SiteFault};

const HOSTS_AT_ONCE: usize = 16;
const TIMEOUT: Duration = Duration::from_secs(15);
const MOST_REDIRECTS: usize = 10;

/// Each address on one host, with the faults to report if it is broken.
type LinksToHost<'a> = BTreeMap<&'a Url, Vec<SiteFault>>;

enum FetchError {
    Gone(String),
    /// Worth a second try.
    ServerError(u16),
    Unreachable(String),
}

pub(super) fn faults(
    site: &Site<'_>,
    results: &[WorkerResults],
    exceptions: &Exceptions<'_>,
    client: ClientFactory,
) -> Result<Vec<SiteFault>, CheckError> {
    let mut hosts: BTreeMap<&str, LinksToHost<'_>> = BTreeMap::new();
    for (address, (url, uses)) in results.iter().flat_map(|it| &it.outside) {
        for (file, line) in uses.iter().filter_map(|it| Some((site.files.get(it.0)?, it.1))) {
            let fault = |check| SiteFault::new(check, &file.path, "").at(line).about(address);
            // A page must not make this machine call its own network, unless the policy has an
            // exception.
            let may_fetch = !is_local(url) || exceptions.cover(&fault(Check::Localhost));
            let fault = fault(Check::OutsideLink);
            if may_fetch && !exceptions.cover(&fault) {
                hosts.entry(url.authority()).or_default().entry(url).or_default().push(fault);
            }
        }
    }
    let hosts = Vec::from_iter(hosts.into_values());
    let work = |faults: &mut Vec<_>, host: &_| faults.extend(ask(host, client));
    Ok(in_parallel(HOSTS_AT_ONCE, &hosts, work)?.concat())
}

/// One request at a time, so that no host is flooded. One that is down is waited for only once.
fn ask(host: &LinksToHost<'_>, client: ClientFactory) -> Vec<SiteFault> {
    let (mut faults, mut down) = (Vec::new(), None);
    for (url, uses) in host {
        let outcome = match down.clone() {
            Some(reason) => Err(FetchError::Unreachable(reason)),
            None => fetch(url, client).or_else(|failure| match failure {
                FetchError::Gone(_) => Err(failure),
                _ => fetch(url, client),
            }),
        };
        let problem = match outcome {
            Ok(()) => continue,
            Err(FetchError::Gone(problem)) => problem,
            Err(FetchError::ServerError(status)) => format!("answers with the error {status}"),
            Err(FetchError::Unreachable(reason)) => {
                format!("cannot be reached: {}", down.insert(reason))
            }
        };
        faults.extend(uses.iter().map(|it| SiteFault { problem: problem.clone(), ..it.clone() }));
    }
    faults
}

fn fetch(first: &Url, client: ClientFactory) -> Result<(), FetchError> {
    redirects::follow(first.clone(), MOST_REDIRECTS, |url| {
        if is_local(url) && url.origin() != first.origin() {
            return Err(FetchError::Gone("forwards to a local address".to_owned()));
        }
        let response = client(url, TIMEOUT).get(url.as_str()).call().map_err(|error| {
            let is_down = matches!(
                error,
                ureq::Error::HostNotFound | ureq::Error::Timeout(ureq::Timeout::Connect)
            );
            match is_down && url.authority() == first.authority() {
                true => FetchError::Unreachable(error.to_string()),
                false => FetchError::Gone(format!("cannot be fetched: {error}")),
            }
        })?;
        let location = response.headers().get("location").and_then(|it| it.to_str().ok());
        match (response.status().as_u16(), location) {
            (300..400, Some(next)) => Ok(Hop::Redirect(next.to_owned())),
            (status @ (404 | 410), _) => {
                Err(FetchError::Gone(format!("is gone: the answer is {status}")))
            }
            (status @ 500..600, _) => Err(FetchError::ServerError(status)),
            // A site that wants a login, or turns programs away, is still there.
            _ => Ok(Hop::Done(())),
        }
    })
}

impl From<RedirectError> for FetchError {
    fn from(error: RedirectError) -> Self {
        Self::Gone(match error {
            RedirectError::TooMany(_) => "forwards without end".to_owned(),
            RedirectError::Invalid(_) => "forwards to an address that is not valid".to_owned(),
        })
    }
}
