//! Files that list a site's pages: feeds, sitemaps and robots.txt.

use serde_json::Value;

use super::Check;
use super::page::drafts;
use super::visit::Visit;
use super::xml::XmlLinks;

const FEED_NAMES: [&str; 5] = ["feed", "rss", "atom", "index.xml", "podcast"];

pub(super) fn check(visit: &mut Visit<'_>) {
    match visit.file.extension().as_str() {
        "xml" | "rss" | "atom" => check_xml(visit),
        "json" => check_json_feed(visit),
        "md" | "markdown" => drafts::check_file(visit),
        "txt" if visit.file.path == "robots.txt" => check_robots(visit),
        _ => {}
    }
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
