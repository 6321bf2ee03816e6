//! What a page says about itself to browsers, search engines and link previews.

use super::drafts;
use super::state::{Page, PageHead};
use crate::check::address::Destination;
use crate::check::files::SiteFile;
use crate::check::html::{Tag, unescaped};
use crate::check::site::Site;
use crate::check::visit::{Visit, WorkerResults};
use crate::check::{Check, SiteFault};

impl Page<'_, '_> {
    pub(super) fn title(&mut self, at: usize, tag: &Tag<'_, '_>) {
        let title = unescaped(tag.content);
        self.head.has_title |= !title.trim().is_empty();
        drafts::check_title(self.visit, at, &title);
        self.prose.add_line(at, &title);
    }

    pub(super) fn canonical(&mut self, at: usize, address: &str) {
        if *self.head.canonical.get_or_insert_with(|| address.to_owned()) != address {
            self.visit.refuse_address(Check::Canonical, at, address, "is a second canonical link");
        } else if address.trim().is_empty() {
            self.visit.refuse(Check::Canonical, at, "has an empty canonical link");
        } else if self.visit.file.path == "index.html" {
            self.visit.follow_own(Check::Canonical, at, address);
        } else {
            // An article may have appeared on another site first.
            self.visit.follow(Check::Canonical, at, address);
        }
    }

    pub(super) fn meta(&mut self, at: usize, tag: &Tag<'_, '_>) {
        let content = tag.get("content").unwrap_or_default();
        let content = content.trim();
        self.head.has_description |= tag.has_word("name", "description") && !content.is_empty();
        let name = ["property", "name", "http-equiv"].iter().find_map(|it| tag.get(it));
        match name.unwrap_or_default().to_ascii_lowercase().as_str() {
            // A generated description is the page's start with code samples as plain text, so it is
            // skipped.
            "description" if !self.visit.site.url.is_generated => self.prose.add_line(at, content),
            "og:title" | "twitter:title" => self.prose.add_line(at, content),
            "robots" => self.head.is_unlisted |= content.to_ascii_lowercase().contains("noindex"),
            "og:url" | "twitter:url" => self.visit.follow(Check::SocialCard, at, content),
            "og:image"
            | "og:image:url"
            | "og:image:secure_url"
            | "twitter:image"
            | "twitter:image:src" => self.card_image(at, content),
            "refresh" => {
                if let Some(address) = refresh_target(content) {
                    self.head.forwards = true;
                    self.visit.follow(Check::Redirect, at, address);
                }
            }
            name => drafts::check_meta(self.visit, at, name, content),
        }
    }

    fn card_image(&mut self, at: usize, address: &str) {
        if address.is_empty() {
            self.visit.refuse(Check::SocialCard, at, "names no image for link previews");
        } else if matches!(
            self.visit.destination(address),
            Destination::Here { is_full: false, .. }
        ) {
            let problem = "is not a full address, which link previews need";
            self.visit.refuse_address(Check::SocialCard, at, address, problem);
        } else {
            self.visit.follow(Check::SocialCard, at, address);
        }
    }
}

/// The address in `0; url='/new/'`.
fn refresh_target(content: &str) -> Option<&str> {
    let rest = content.split_once([';', ','])?.1.trim();
    let named = rest.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
    Some(named.map_or(rest, |(_, address)| address).trim().trim_matches(['\'', '"']))
}

impl PageHead {
    pub fn finish(self, visit: &mut Visit<'_>) {
        let file = visit.file;
        if self.forwards || !(self.is_document || file.name() == "index.html") {
            return;
        }
        if !self.has_title && !self.is_unlisted {
            visit.results.faults.push(SiteFault::new(Check::Title, &file.path, "has no title"));
        }
        if self.has_description {
            visit.results.described += 1;
        } else if !self.is_unlisted && !is_error_page(file) {
            visit.results.undescribed.push(file.id);
        }
    }
}

/// Stock themes write a description on few pages or none, and an author cannot add one to a list
/// of tags. So a generated site is held to this only if over three in four of its pages have one.
pub(in crate::check) fn missing_descriptions(
    site: &Site<'_>,
    results: &[WorkerResults],
) -> Vec<SiteFault> {
    let described: usize = results.iter().map(|it| it.described).sum();
    let lacking =
        results.iter().flat_map(|it| &it.undescribed).filter_map(|&id| site.files.get(id));
    if site.url.is_generated && described <= 3 * lacking.clone().count() {
        return Vec::new();
    }
    lacking
        .map(|file| SiteFault::new(Check::Description, &file.path, "has no description"))
        .collect()
}

pub(super) fn is_error_page(file: &SiteFile) -> bool {
    file.name() == "404.html" || file.path.ends_with("404/index.html")
}
