//! The address at which the site will be served.

use std::fmt;

use url::Url;

use super::files::{ContentType, SiteFiles};
use super::html::{self, HtmlToken};
use super::urls::{decoded, is_local};
use super::{CheckError, xml};

/// How many of the sitemap's addresses are tried against the files.
const SAMPLED_ADDRESSES: usize = 200;
/// Without a sitemap, this many more pages are searched for a canonical address.
const SAMPLED_PAGES: usize = 8;

pub(super) struct SiteUrl {
    url: Option<Url>,
    /// Scheme, host and port, or nothing where they are not known.
    origin: String,
    /// Decoded, with a slash at each end.
    pub path: String,
    /// The address was given explicitly, and is not that of a local preview.
    pub is_final: bool,
    /// A site generator wrote the pages.
    pub is_generated: bool,
}

impl SiteUrl {
    pub fn find(given: Option<&str>, files: &SiteFiles) -> Result<Self, CheckError> {
        let (mut named, has_generator_tag) = named_by(&files.text("").unwrap_or_default());
        let (url, path) = match given {
            Some(path) if path.starts_with('/') => (None, Some(decoded(path).into_owned())),
            Some(text) => {
                let url = web_address(text).ok_or_else(|| CheckError::Address(text.to_owned()))?;
                let path = decoded(url.path()).into_owned();
                (Some(url), Some(path))
            }
            None => (None, None),
        };
        let is_final = url.as_ref().is_some_and(|url| !is_local(url));
        if url.is_none() {
            let sitemap = xml::locations(&files.text("sitemap.xml").unwrap_or_default());
            named.extend(sitemap.iter().take(SAMPLED_ADDRESSES).filter_map(|it| web_address(it)));
            if sitemap.is_empty() && !named.is_empty() {
                let pages =
                    files.iter().filter(|it| it.kind == ContentType::Page).take(SAMPLED_PAGES);
                named.extend(
                    pages.flat_map(|it| named_by(&files.text(&it.path).unwrap_or_default()).0),
                );
            }
            // A preview's address is a fault, and no evidence of where the site will be.
            named.retain(|url| !is_local(url));
        }
        let url = url.or_else(|| named.first().cloned());
        let path = path.unwrap_or_else(|| likeliest_path(&named, files));
        // MkDocs and Sphinx write no generator tag, and are known by these files.
        let is_generated = has_generator_tag
            || ["sitemap.xml.gz", "objects.inv"].iter().any(|it| files.serving(it).is_some());
        Ok(Self {
            origin: url.as_ref().map(|it| it.origin().ascii_serialization()).unwrap_or_default(),
            path: format!("{}/", path.trim_end_matches("index.html").trim_end_matches('/')),
            url,
            is_final,
            is_generated,
        })
    }

    pub fn scheme(&self) -> &str {
        self.url.as_ref().map_or("https", Url::scheme)
    }

    /// The path of an address that starts with the site's origin, spelled just so.
    pub fn after_origin<'a>(&self, address: &'a str) -> Option<&'a str> {
        let rest = address.strip_prefix(self.origin.as_str())?;
        (self.url.is_some() && rest.starts_with('/')).then_some(rest)
    }

    pub fn is_host_of(&self, url: &Url) -> bool {
        self.url.as_ref().is_some_and(|own| own.host() == url.host() && own.port() == url.port())
    }

    /// The part of a path on the site's host that is below the site's top.
    pub fn below<'a>(&self, path: &'a str) -> Option<&'a str> {
        let is_top = || self.path.strip_suffix('/') == Some(path);
        path.strip_prefix(self.path.as_str()).or_else(|| is_top().then_some(""))
    }
}

impl fmt::Display for SiteUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.origin, self.path)
    }
}

fn web_address(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// The addresses that a page gives as its own, and whether it names a generator.
fn named_by(page: &str) -> (Vec<Url>, bool) {
    let (mut named, mut has_generator) = (Vec::new(), false);
    // A page that cannot be parsed is refused when it is checked.
    let _ = html::parse(page, |_, token| {
        has_generator |=
            matches!(token, HtmlToken::Comment(text) if text.contains("generated using"));
        let HtmlToken::Start(tag) = token else { return };
        let address = match &*tag.name {
            "link" if tag.has_word("rel", "canonical") => tag.get("href"),
            "meta" if tag.has_word("property", "og:url") => tag.get("content"),
            _ => None,
        };
        named.extend(address.and_then(|it| web_address(&it)));
        has_generator |= tag.name == "meta" && tag.has_word("name", "generator");
    });
    (named, has_generator)
}

/// Guesses the path that the site is served under: the shortest prefix of the first address under
/// which the most addresses are files of the site.
fn likeliest_path(named: &[Url], files: &SiteFiles) -> String {
    let paths: Vec<_> = named.iter().map(|url| decoded(url.path())).collect();
    let first = format!("{}/", paths.first().map_or("", |it| it.trim_end_matches('/')));
    let served = |top: &&str| {
        let below = paths.iter().filter_map(|path| {
            path.strip_prefix(*top).or((top.trim_end_matches('/') == path).then_some(""))
        });
        below.filter(|path| files.serving(path).is_some()).count()
    };
    let tops = first.rmatch_indices('/').filter_map(|(end, _)| first.get(..=end));
    tops.max_by_key(served).unwrap_or("/").to_owned()
}
