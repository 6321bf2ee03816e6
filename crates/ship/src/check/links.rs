//! Following one address to the file that it names.

use url::Url;

use super::Check;
use super::address::{Destination, locate};
use super::anchors::element_name;
use super::files::{ContentType, SiteFile};
use super::urls::is_local;
use super::visit::Visit;

const ONLY_LOCAL: &str = "works only on your own computer or network";

impl<'a> Visit<'a> {
    /// `check` is the one that fails if nothing is there.
    pub fn follow(&mut self, check: Check, at: usize, address: &str) {
        let address = address.trim_ascii();
        if is_placeholder(address) {
            return self.refuse_address(Check::Placeholder, at, address, "is a placeholder");
        }
        match self.destination(address) {
            Destination::Here { path, fragment, is_full } => {
                let found = self.find(check, at, address, &path, is_full);
                if let Some(page) =
                    found.filter(|it| it.kind == ContentType::Page && check == Check::Link)
                    && let Some(name) = element_name(fragment)
                    && self.site.anchors.has(page.id, name) != Some(true)
                {
                    let line = self.line(at);
                    self.results.pending_anchors.add(page.id, address, self.file.id, line);
                }
            }
            Destination::Elsewhere(url) => self.leave(check, at, address, url),
            Destination::OnDisk => self.refuse_address(Check::Localhost, at, address, ONLY_LOCAL),
            Destination::Malformed => {
                self.refuse_address(check, at, address, "is not a valid address")
            }
            Destination::NotWeb => {}
        }
    }

    /// For an address that need not be a file, such as the action of a form.
    pub fn refuse_if_local(&mut self, at: usize, address: &str) {
        if matches!(self.destination(address.trim_ascii()), Destination::Elsewhere(url) if is_local(&url))
        {
            self.refuse_address(Check::Localhost, at, address, ONLY_LOCAL);
        }
    }

    /// For an address that must be on this site, such as a sitemap's entry.
    pub fn follow_own(&mut self, check: Check, at: usize, address: &str) {
        let site_url = &self.site.url;
        let is_foreign = match self.destination(address.trim_ascii()) {
            Destination::Here { path, .. } => site_url.below(&path).is_none(),
            Destination::Elsewhere(url) => !is_local(&url),
            _ => false,
        };
        if is_foreign && site_url.is_final {
            self.refuse_address(check, at, address, &format!("is not under {site_url}"));
        } else {
            self.follow(check, at, address);
        }
    }

    pub fn destination<'b>(&self, address: &'b str) -> Destination<'b> {
        let site_url = &self.site.url;
        match &self.base {
            Ok(base) => locate(address, base, site_url),
            Err(base) => match locate(address, "/", site_url) {
                Destination::Here { is_full: false, .. } => {
                    base.join(address).map_or(Destination::Malformed, Destination::Elsewhere)
                }
                destination => destination,
            },
        }
    }

    fn find(
        &mut self,
        check: Check,
        at: usize,
        address: &str,
        path: &str,
        is_full: bool,
    ) -> Option<&'a SiteFile> {
        let site = self.site;
        let below = site.url.below(path);
        if let Some(file) = below.and_then(|below| site.files.serving(below)) {
            return Some(file);
        }
        if site.redirects.answer(path, check == Check::Link) {
            return None;
        }
        let (check, problem) = match below.map(|below| site.files.serving_in_any_case(below)) {
            Some(Some(file)) => {
                (Check::LetterCase, format!("differs in its capitals from {}", file.path))
            }
            Some(None) => (check, "leads to nothing in the site".to_owned()),
            // A full address may mean another site on the same host.
            None if is_full => {
                if let Ok(url) = Url::parse(address) {
                    self.note_outside(at, address, url);
                }
                return None;
            }
            None => (check, format!("leads out of the site, which is under {}", site.url.path)),
        };
        self.refuse_address(check, at, address, &problem);
        None
    }

    fn leave(&mut self, check: Check, at: usize, address: &str, url: Url) {
        // Browsers upgrade images and media to https, and block the rest.
        let is_blocked = matches!(check, Check::Script | Check::Style | Check::Font);
        if is_local(&url) {
            self.refuse_address(Check::Localhost, at, address, ONLY_LOCAL);
        } else if is_blocked {
            self.refuse_if_insecure(at, address);
        }
        self.note_outside(at, address, url);
    }

    pub fn refuse_if_insecure(&mut self, at: usize, address: &str) {
        let is_plain = address.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("http:"));
        if is_plain && self.site.url.scheme() == "https" {
            self.refuse_address(Check::MixedContent, at, address, "is loaded without https");
        }
    }

    fn note_outside(&mut self, at: usize, address: &str, url: Url) {
        if self.site.outside_links && url.scheme().starts_with("http") {
            let used = (self.file.id, self.line(at));
            self.results
                .outside
                .entry(address.to_owned())
                .or_insert((url, Vec::new()))
                .1
                .push(used);
        }
    }
}

/// A template's variable or a word that stands for an address. Hugo writes `#ZgotmplZ` in place of
/// an address that it does not trust.
fn is_placeholder(address: &str) -> bool {
    matches!(address, "TODO" | "TBD" | "URL" | "#TODO" | "#ZgotmplZ")
        || address.starts_with("{{")
        || address.starts_with("%7B%7B")
}
