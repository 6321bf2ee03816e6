//! What each element refers to.

use serde::de::IgnoredAny;

use super::state::Page;
use crate::check::address::{Destination, candidates};
use crate::check::html::Tag;
use crate::check::{Check, css, wording};

impl Page<'_, '_> {
    pub(super) fn element(&mut self, at: usize, tag: &Tag<'_, '_>) {
        match &*tag.name {
            "a" | "area" => self.hyperlink(at, tag),
            "img" => self.image(at, tag),
            "source" | "audio" | "track" | "embed" | "video" => {
                self.load(Check::Media, at, tag, "src");
                self.load(Check::Image, at, tag, "poster");
                self.srcset(at, tag, "srcset");
            }
            "iframe" | "frame" => {
                self.load(Check::Media, at, tag, "src");
                self.visit.refuse_if_insecure(at, &tag.get("src").unwrap_or_default());
            }
            "object" => self.load(Check::Media, at, tag, "data"),
            "input" => self.load(Check::Image, at, tag, "src"),
            "image" | "use" => {
                self.load(Check::Image, at, tag, "href");
                self.load(Check::Image, at, tag, "xlink:href");
            }
            "form" => self.visit.refuse_if_local(at, &tag.get("action").unwrap_or_default()),
            "script" => self.script(at, tag),
            "style" => css::check(self.visit, tag.content, tag.content_start),
            "link" => self.link(at, tag),
            "base" => self.base(at, tag),
            "meta" => self.meta(at, tag),
            "title" if self.open_svgs == 0 => self.title(at, tag),
            "html" | "head" | "body" => self.head.is_document = true,
            _ => {}
        }
    }

    /// An empty address loads nothing: it is left for a script to fill.
    fn load(&mut self, check: Check, at: usize, tag: &Tag<'_, '_>, attribute: &str) {
        if let Some(address) =
            tag.get(attribute).filter(|it| !it.is_empty() && !it.starts_with('#'))
        {
            self.visit.follow(check, at, &address);
        }
    }

    fn srcset(&mut self, at: usize, tag: &Tag<'_, '_>, attribute: &str) {
        for address in candidates(&tag.get(attribute).unwrap_or_default()) {
            self.visit.follow(Check::Srcset, at, address);
        }
    }

    fn hyperlink(&mut self, at: usize, tag: &Tag<'_, '_>) {
        match tag.get("href") {
            // A button that is written as a link goes nowhere.
            Some(address) if address.starts_with('#') && tag.has_word("role", "button") => {}
            Some(address) if address.starts_with('#') => self.own_links.push((at, address.into())),
            Some(address) => self.visit.follow(Check::Link, at, &address),
            None => {}
        }
    }

    fn image(&mut self, at: usize, tag: &Tag<'_, '_>) {
        self.load(Check::Image, at, tag, "src");
        self.srcset(at, tag, "srcset");
        if let Some(alt) = tag.get("alt") {
            return self.prose.add_line(at, &alt);
        }
        let is_labelled = ["aria-label", "aria-labelledby"].iter().any(|it| tag.get(it).is_some());
        let is_unseen = tag.has_word("aria-hidden", "true")
            || tag.has_word("role", "presentation")
            || tag.has_word("role", "none")
            || (tag.has_word("width", "1") && tag.has_word("height", "1"));
        if !is_labelled && !is_unseen {
            let address = tag.get("src").unwrap_or("<img>".into());
            self.visit.refuse_address(Check::AltText, at, &address, "has no alt text");
        }
    }

    fn script(&mut self, at: usize, tag: &Tag<'_, '_>) {
        self.load(Check::Script, at, tag, "src");
        if !tag.has_word("type", "application/ld+json") {
            wording::check_script(self.visit, tag.content, tag.content_start);
        } else if let Err(error) = serde_json::from_str::<IgnoredAny>(tag.content)
            && !tag.content.trim().is_empty()
        {
            self.visit.refuse(
                Check::StructuredData,
                at,
                format!("is not JSON: {error} of the data"),
            );
        }
    }

    fn link(&mut self, at: usize, tag: &Tag<'_, '_>) {
        let relations = tag.get("rel").unwrap_or_default().to_ascii_lowercase();
        let is_feed = || {
            let kind = tag.get("type").unwrap_or_default();
            ["rss", "atom", "feed"].iter().any(|it| kind.contains(it))
        };
        let check = relations.split_ascii_whitespace().find_map(|relation| match relation {
            "canonical" => Some(Check::Canonical),
            "stylesheet" => Some(Check::Style),
            "modulepreload" => Some(Check::Script),
            "manifest" => Some(Check::Icon),
            "sitemap" => Some(Check::Sitemap),
            "alternate" if is_feed() => Some(Check::Feed),
            "alternate" if relations.contains("stylesheet") => None,
            "alternate" | "next" | "prev" | "prefetch" | "license" => Some(Check::Link),
            "preload" => Some(match &*tag.get("as").unwrap_or_default() {
                "style" => Check::Style,
                "script" => Check::Script,
                "font" => Check::Font,
                "image" => Check::Image,
                _ => Check::Media,
            }),
            _ => relation.contains("icon").then_some(Check::Icon),
        });
        match check {
            Some(Check::Canonical) => self.canonical(at, &tag.get("href").unwrap_or_default()),
            Some(check) => self.load(check, at, tag, "href"),
            None => self.visit.refuse_if_local(at, &tag.get("href").unwrap_or_default()),
        }
        self.srcset(at, tag, "imagesrcset");
    }

    fn base(&mut self, at: usize, tag: &Tag<'_, '_>) {
        let Some(address) = tag.get("href") else { return };
        self.visit.refuse_if_local(at, &address);
        match self.visit.destination(address.trim_ascii()) {
            Destination::Here { path, .. } => self.visit.base = Ok(path),
            Destination::Elsewhere(url) => self.visit.base = Err(url),
            _ => {}
        }
    }
}
