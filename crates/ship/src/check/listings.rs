//! Files that list a site's pages: feeds, sitemaps and robots.txt.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use serde_json::Value;

use super::Check;
use super::html::unescaped;
use super::page::drafts;
use super::visit::Visit;

const FEED_NAMES: [&str; 5] = ["feed", "rss", "atom", "index.xml", "podcast"];

#[derive(Default)]
struct XmlLinks {
    root: String,
    /// Each address, with where it is and whether it is one of the site's own pages.
    addresses: Vec<(usize, String, bool)>,
    error: Option<(usize, String)>,
}

pub(super) fn check(visit: &mut Visit<'_>) {
    match visit.file.extension().as_str() {
        "xml" | "rss" | "atom" => check_xml(visit),
        "json" => check_json_feed(visit),
        "md" | "markdown" => drafts::check_file(visit),
        "txt" if visit.file.path == "robots.txt" => check_robots(visit),
        _ => {}
    }
}

/// The addresses in a sitemap.
pub(super) fn locations(sitemap: &str) -> Vec<String> {
    XmlLinks::read(sitemap).addresses.into_iter().filter(|it| it.2).map(|it| it.1).collect()
}

fn check_xml(visit: &mut Visit<'_>) {
    let listing = XmlLinks::read(visit.text);
    let name = visit.file.name();
    let is_named = |start: &str| name == start || name == format!("{start}.xml");
    let (whole, each, is_right_kind) = match listing.root.as_str() {
        "urlset" | "sitemapindex" => (Check::Sitemap, Check::SitemapLink, true),
        _ if is_named("sitemap") => (Check::Sitemap, Check::SitemapLink, false),
        "rss" | "feed" | "RDF" => (Check::Feed, Check::FeedLink, true),
        _ if FEED_NAMES.iter().any(|it| is_named(it)) || visit.file.extension() != "xml" => {
            (Check::Feed, Check::FeedLink, false)
        }
        _ => return,
    };
    if let Some((at, error)) = listing.error {
        return visit.refuse(whole, at, format!("cannot be read: {error}"));
    }
    if !is_right_kind {
        return visit.refuse(whole, 0, format!("is not a {}", whole.name()));
    }
    for (at, address, is_own) in listing.addresses {
        if address == "None" {
            let problem = "is what older MkDocs writes without `site_url` in mkdocs.yml";
            visit.refuse_address(each, at, &address, problem);
        } else if is_own {
            visit.follow_own(each, at, &address);
        } else {
            visit.follow(each, at, &address);
        }
    }
}

impl XmlLinks {
    fn read(text: &str) -> Self {
        let (mut listing, mut reader) = (Self::default(), Reader::from_str(text));
        if let Err(error) = listing.fill(&mut reader) {
            listing.error = Some((reader.buffer_position() as usize, error.to_string()));
        }
        listing
    }

    fn fill(&mut self, reader: &mut Reader<&[u8]>) -> Result<(), Box<dyn std::error::Error>> {
        let (mut depth, mut has_doctype) = (0_usize, false);
        // The text of the open element, if that is an address.
        let mut address: Option<String> = None;
        loop {
            let at = reader.buffer_position() as usize;
            let piece = match reader.read_event()? {
                Event::Start(tag) => {
                    self.element(at, &tag)?;
                    depth += 1;
                    let is_address = matches!(tag.local_name().as_ref(), "loc" | "link");
                    address = is_address.then(String::new);
                    continue;
                }
                Event::Empty(tag) => {
                    self.element(at, &tag)?;
                    continue;
                }
                Event::End(tag) => {
                    depth = depth.saturating_sub(1);
                    if let Some(text) = address.take().filter(|it| !it.trim().is_empty()) {
                        self.addresses.push((at, text.trim().into(), tag.name().as_ref() == "loc"));
                    }
                    continue;
                }
                Event::Text(text) => text.into_inner(),
                Event::CData(text) => text.into_inner(),
                // A document type can declare more entities than XML's own five.
                Event::GeneralRef(_) if has_doctype => continue,
                Event::GeneralRef(name) => {
                    quick_xml::escape::unescape(&format!("&{};", &*name))?.into_owned().into()
                }
                Event::DocType(_) => {
                    has_doctype = true;
                    continue;
                }
                Event::Eof if depth > 0 => return Err("it ends before its last closing tag".into()),
                Event::Eof => return Ok(()),
                _ => continue,
            };
            if let Some(address) = &mut address {
                address.push_str(&piece);
            }
        }
    }

    fn element(&mut self, at: usize, tag: &BytesStart<'_>) -> Result<(), quick_xml::Error> {
        let name = tag.local_name();
        if self.root.is_empty() {
            name.as_ref().clone_into(&mut self.root);
        }
        for attribute in tag.attributes() {
            let attribute = attribute?;
            if let ("link" | "image", "href") | ("enclosure" | "content" | "thumbnail", "url") =
                (name.as_ref(), attribute.key.as_ref())
            {
                self.addresses.push((at, unescaped(&attribute.value).into_owned(), false));
            }
        }
        Ok(())
    }
}

fn check_json_feed(visit: &mut Visit<'_>) {
    let start = visit.text.get(..visit.text.floor_char_boundary(1024)).unwrap_or_default();
    if !start.contains("jsonfeed.org") && visit.file.name() != "feed.json" {
        return;
    }
    let feed: Value = match serde_json::from_str(visit.text) {
        Ok(feed) => feed,
        Err(error) => return visit.refuse(Check::Feed, 0, format!("cannot be read: {error}")),
    };
    let items = feed.get("items").and_then(Value::as_array).into_iter().flatten();
    for item in items {
        let attachments = item.get("attachments").and_then(Value::as_array).into_iter().flatten();
        for address in attachments.chain([item]).filter_map(|it| it.get("url")?.as_str()) {
            visit.follow(Check::FeedLink, 0, address);
        }
    }
}

fn check_robots(visit: &mut Visit<'_>) {
    let mut at = 0;
    for line in visit.text.split_inclusive('\n') {
        if let Some((key, address)) = line.split_once(':')
            && key.trim().eq_ignore_ascii_case("sitemap")
        {
            visit.follow(Check::Robots, at, address);
        }
        at += line.len();
    }
}
