//! Where an address leads, as a browser would read it.

use std::borrow::Cow;

use url::Url;

use super::site_url::SiteUrl;
use super::urls::decoded;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Destination<'a> {
    /// On the site's host. The path is decoded, and starts with a slash.
    Here {
        path: String,
        fragment: &'a str,
        is_full: bool,
    },
    Elsewhere(Url),
    /// Mail, telephone, data and the like.
    NotWeb,
    /// A file on the author's disk.
    OnDisk,
    Malformed,
}

/// `base` is the decoded path of the document that holds the address.
pub(super) fn locate<'a>(address: &'a str, base: &str, site_url: &SiteUrl) -> Destination<'a> {
    let (rest, fragment) = address.split_once('#').unwrap_or((address, ""));
    let here = |path, is_full| Destination::Here { path: joined(base, path), fragment, is_full };
    // Most addresses are relative or on the site's own origin, and need no general parser.
    if let Some(path) = site_url.after_origin(rest) {
        return here(path, true);
    }
    let parsed = match scheme(rest).map(str::to_ascii_lowercase).as_deref() {
        Some("http" | "https" | "ws" | "wss") => Url::parse(rest),
        Some(scheme) if scheme == "file" || scheme.len() == 1 => return Destination::OnDisk,
        Some("localhost") => Url::parse(&format!("http://{rest}")),
        Some(_) => return Destination::NotWeb,
        None if rest.starts_with("//") => Url::parse(&format!("{}:{rest}", site_url.scheme())),
        None => return here(rest, false),
    };
    match parsed {
        Ok(url) if site_url.is_host_of(&url) => {
            Destination::Here { path: joined(base, url.path()), fragment, is_full: true }
        }
        Ok(url) => Destination::Elsewhere(url),
        Err(_) => Destination::Malformed,
    }
}

fn scheme(address: &str) -> Option<&str> {
    let end =
        address.bytes().position(|it| !it.is_ascii_alphanumeric() && !b"+-.".contains(&it))?;
    let (scheme, rest) = address.split_at_checked(end)?;
    (rest.starts_with(':') && scheme.starts_with(char::is_alphabetic)).then_some(scheme)
}

fn joined(base: &str, reference: &str) -> String {
    let mut reference = Cow::from(reference.split('?').next().unwrap_or_default());
    if reference.is_empty() {
        return base.to_owned();
    }
    if reference.bytes().any(|byte| matches!(byte, b'%' | b'\\' | b'\t' | b'\n' | b'\r')) {
        let cleaned = reference.replace('\\', "/").replace(['\t', '\n', '\r'], "");
        reference = decoded(&cleaned).into_owned().into();
    }
    let mut path = String::with_capacity(base.len() + reference.len());
    path.push_str(if reference.starts_with('/') { "/" } else { folder_of(base) });
    for segment in reference.split_inclusive('/') {
        match segment {
            "/" | "./" | "." => {}
            "../" | ".." => {
                let parent = folder_of(path.trim_end_matches('/')).len();
                path.truncate(parent.max(1));
            }
            _ => path.push_str(segment),
        }
    }
    path
}

/// Up to and including the last slash.
fn folder_of(path: &str) -> &str {
    let end = path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1);
    path.get(..end).unwrap_or_default()
}

/// The addresses of a `srcset`. One may hold commas, so only white space ends it.
pub(super) fn candidates(srcset: &str) -> impl Iterator<Item = &str> {
    let mut rest = srcset;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|it: char| it == ',' || it.is_ascii_whitespace());
        let (address, after) =
            rest.split_once(|it: char| it.is_ascii_whitespace()).unwrap_or((rest, ""));
        let has_descriptor = !address.ends_with(',');
        rest = if has_descriptor { after.split_once(',').map_or("", |it| it.1) } else { after };
        (!address.is_empty()).then(|| address.trim_end_matches(','))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_joined_as_the_url_standard_joins_them() {
        let references = "a a/ ./a . .. ../ ../a ../../../../a /a /a/../b a/./b/.. ?q=/x a?b \
            caf%C3%A9/ a%20b %2e%2e/a ..a a\\b \\a .a/ ...";
        for base in ["/", "/one/", "/one/two/page.html"] {
            for reference in references.split(' ') {
                let whole = Url::parse(&format!("https://example.com{base}"));
                let expected = whole.and_then(|it| it.join(reference));
                let expected = expected.map(|it| decoded(it.path()).into_owned());
                assert_eq!(Ok(joined(base, reference)), expected, "{reference} from {base}");
            }
        }
    }

    #[test]
    fn a_comma_inside_a_candidate_does_not_split_it() {
        let found: Vec<_> = candidates(" a,w_2.png 1x,b.png 2x ,\n c.png, d.png").collect();
        assert_eq!(found, ["a,w_2.png", "b.png", "c.png", "d.png"]);
    }
}
