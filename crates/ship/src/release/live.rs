//! Confirming that the live addresses serve a release.

use std::collections::HashSet;
use std::io::Read;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;
use ureq::Agent;
use url::Url;
use vetogate_sys::digest;
use vetogate_text::redirects::{self, Hop};

use super::changes::{ManifestChange, between, is_page};
use super::{Frozen, wording};
use crate::Medium;

const MOST_ADDRESSES: usize = 300;
const AT_ONCE: usize = 8;
const MOST_REDIRECTS: usize = 5;
/// A larger file is compared by its length.
const MOST_BYTES: u64 = 16 << 20;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// Settings for the web host, which does not serve them.
const FOR_THE_HOST: [&str; 10] = [
    "_headers",
    "_redirects",
    "_routes.json",
    "_worker.js",
    "CNAME",
    "netlify.toml",
    "vercel.json",
    "staticwebapp.config.json",
    "web.config",
    "404.html",
];

pub struct Live<'a> {
    pub address: &'a Url,
    pub release: &'a Frozen,
    /// What was live before, if that is known.
    pub previous: Option<&'a Frozen>,
    /// Makes a client for the host of an address.
    pub client: &'a (dyn Fn(&Url) -> Agent + Sync),
}

#[derive(Debug, Serialize)]
pub struct Confirmation {
    /// How many addresses were fetched, of how many that the release changes.
    pub fetched: usize,
    pub of: usize,
    pub faults: Vec<LiveFault>,
}

#[derive(Debug, Serialize)]
pub struct LiveFault {
    pub address: String,
    pub problem: String,
}

struct Served {
    status: u16,
    length: Option<u64>,
    body: Vec<u8>,
}

impl Live<'_> {
    /// Fetches the addresses that the release changes, and retries the wrong ones until `timeout`.
    pub fn confirm(&self, timeout: Duration) -> Confirmation {
        let mut names = self.names();
        let of = names.len();
        names.truncate(MOST_ADDRESSES);
        let (fetched, start, mut pause) = (names.len(), Instant::now(), FIRST_PAUSE);
        let agent = (self.client)(self.address);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build();
        loop {
            let look = || {
                let faults =
                    names.par_iter().filter_map(|name| Some((*name, self.fault(&agent, name)?)));
                faults.unzip::<_, _, Vec<_>, Vec<_>>()
            };
            let (wrong, faults) = pool.as_ref().map_or_else(|_| look(), |pool| pool.install(look));
            if faults.is_empty() || start.elapsed() >= timeout {
                return Confirmation { fetched, of, faults };
            }
            std::thread::sleep(pause.min(timeout.saturating_sub(start.elapsed())));
            (names, pause) = (wrong, (pause * 2).min(LONGEST_PAUSE));
        }
    }

    /// The front page and the files that differ, or all files if that is none. Pages come first.
    fn names(&self) -> Vec<&str> {
        let now = &self.release.manifest;
        let changes = self.previous.map(|old| between(&old.manifest, now)).unwrap_or_default();
        // Many deploys leave old styles and images in place, for pages that are still open.
        let matters = |(change, name): &(ManifestChange, &str)| {
            *change != ManifestChange::Removed || is_page(name)
        };
        let mut names: Vec<_> = changes.into_iter().filter(matters).map(|it| it.1).collect();
        names.retain(|name| is_served(name));
        if names.is_empty() {
            names.extend(now.files.keys().map(String::as_str).filter(|name| is_served(name)));
        } else if now.files.contains_key("index.html") && !names.contains(&"index.html") {
            names.push("index.html");
        }
        names.sort_by_key(|name| (*name != "index.html", !is_page(name)));
        names
    }

    fn address_of(&self, name: &str) -> Url {
        let mut url = self.address.clone();
        if !self.release.manifest.is_folder && url.path().rsplit('/').next() == Some(name) {
            return url;
        }
        let is_index = name.rsplit('/').next() == Some("index.html");
        let path = name.strip_suffix("index.html").filter(|_| is_index).unwrap_or(name);
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/'));
        }
        url
    }

    fn fault(&self, agent: &Agent, name: &str) -> Option<LiveFault> {
        let address = self.address_of(name);
        let problem = match self.fetch(agent, &address) {
            Ok(served) => self.problem(name, &served)?,
            Err(error) => format!("cannot be reached ({error})"),
        };
        Some(LiveFault { address: address.into(), problem })
    }

    fn fetch(&self, agent: &Agent, address: &Url) -> Result<Served, Box<dyn std::error::Error>> {
        redirects::follow(address.clone(), MOST_REDIRECTS, |url| {
            let is_elsewhere = url.origin() != self.address.origin();
            let agent = if is_elsewhere { (self.client)(url) } else { agent.clone() };
            let mut response =
                agent.get(url.as_str()).header("cache-control", "no-cache").call()?;
            match response.headers().get("location") {
                Some(next) if response.status().is_redirection() => {
                    Ok(Hop::Redirect(next.to_str()?.to_owned()))
                }
                _ => {
                    let (length, mut body) = (response.body().content_length(), Vec::new());
                    if length.is_none_or(|length| length <= MOST_BYTES) {
                        response.body_mut().as_reader().take(MOST_BYTES).read_to_end(&mut body)?;
                    }
                    Ok(Hop::Done(Served { status: response.status().as_u16(), length, body }))
                }
            }
        })
    }

    fn problem(&self, name: &str, served: &Served) -> Option<String> {
        let is_from = |copy: &Frozen, other: Option<&Frozen>| {
            served.status == 200 && serves(served, name, copy, other)
        };
        let is_old = || self.previous.is_some_and(|old| is_from(old, None));
        if !self.release.manifest.files.contains_key(name) {
            return is_old().then(|| "is still there, though this release removes it".to_owned());
        }
        match served.status {
            _ if is_from(self.release, self.previous) => None,
            200 if is_old() => Some("still serves the old version".to_owned()),
            200 => Some("serves something other than what you signed".to_owned()),
            404 | 410 => Some("is not there".to_owned()),
            status => Some(format!("answers with the error {status}")),
        }
    }
}

fn is_served(name: &str) -> bool {
    let is_hidden = name.split('/').any(|part| part.starts_with('.'));
    !is_hidden && !FOR_THE_HOST.contains(&name) && !name.ends_with(".php")
}

/// Whether what was served is the file of `copy`, and not that of `previous`.
fn serves(served: &Served, name: &str, copy: &Frozen, previous: Option<&Frozen>) -> bool {
    let Some(signed) = copy.manifest.files.get(name) else { return false };
    let length = copy.file(name).metadata().map_or(0, |file| file.len());
    if length > MOST_BYTES {
        return served.length.map_or(served.body.len() as u64 == MOST_BYTES, |it| it == length);
    }
    let page = || copy.text(name).filter(|_| Medium::of(name) == Medium::Html);
    *signed == digest(&served.body)
        || page().is_some_and(|page| {
            let old = previous.and_then(|old| old.text(name));
            let served = String::from_utf8_lossy(&served.body);
            old.as_deref() != Some(&served) && is_same_page(&served, &page, old.as_deref())
        })
}

/// Web hosts add scripts to a page and minify it, so only its visible text is compared. If the
/// release changed only markup, each added tag must be there and each removed tag gone.
fn is_same_page(served: &str, page: &str, old: Option<&str>) -> bool {
    let squeezed =
        |html: &str| html.replace(|it: char| it.is_whitespace() || "\"'/".contains(it), "");
    let words = |html: &str| wording::of(html).replace(char::is_whitespace, "");
    let tags = |html: &str| -> HashSet<String> {
        html.split(['<', '>']).filter(|it| !it.starts_with("!--")).map(squeezed).collect()
    };
    let signed = words(page);
    words(served) == signed
        && old.filter(|old| words(old) == signed && *old != page).is_none_or(|old| {
            let [served, new, old] = [served, page, old].map(tags);
            new.symmetric_difference(&old).all(|tag| served.contains(tag) == new.contains(tag))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "<title>Bread</title>\n<p>Rye <a href=\"/new\">today</a></p>";

    #[test]
    fn a_page_that_the_host_minified_and_added_a_script_to_is_the_same_page() {
        let served = "<title>Bread</title><p>Rye <a href=/new>today</a><script>count()</script>";
        assert!(is_same_page(served, PAGE, Some(&PAGE.replace("/new", "/old"))));
        assert!(!is_same_page(&served.replace("Rye", "Wheat"), PAGE, None));
    }

    #[test]
    fn the_old_page_does_not_pass_for_one_that_differs_only_in_a_link() {
        let old = PAGE.replace("/new", "/old");
        assert!(!is_same_page(&format!("{old}<script>count()</script>"), PAGE, Some(&old)));
    }
}
