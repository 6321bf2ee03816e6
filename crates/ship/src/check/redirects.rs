//! Paths that the host answers though no file has them.

use std::collections::HashSet;

use super::files::SiteFiles;
use super::urls::decoded;

/// Cloudflare, Netlify and Vercel serve these themselves.
const HOSTS_OWN: [&str; 3] = ["/cdn-cgi/", "/.netlify/", "/_vercel/"];

/// The sources in `_redirects`, the file that Netlify and Cloudflare Pages read.
#[derive(Default)]
pub(super) struct Redirects {
    exact: HashSet<String>,
    patterns: Vec<String>,
}

impl Redirects {
    pub fn of(files: &SiteFiles) -> Self {
        let mut redirects = Self::default();
        for line in files.text("_redirects").unwrap_or_default().lines() {
            let mut words = line.split_whitespace();
            let Some(source) = words.next().filter(|it| it.starts_with('/')) else { continue };
            if words.any(|word| matches!(word.trim_end_matches('!'), "404" | "410")) {
                continue;
            }
            let source = decoded(source.trim_end_matches('/')).into_owned();
            if source.contains(['*', ':']) {
                redirects.patterns.push(source);
            } else {
                redirects.exact.insert(source);
            }
        }
        redirects
    }

    /// A `/*` fallback answers with a page, so it satisfies a link but not an image or a script.
    pub fn answer(&self, path: &str, is_link: bool) -> bool {
        let mut patterns = self.patterns.iter().filter(|pattern| is_link || *pattern != "/*");
        HOSTS_OWN.iter().any(|own| path.starts_with(own))
            || self.exact.contains(path.trim_end_matches('/'))
            || patterns.any(|pattern| fits(pattern, path.trim_end_matches('/')))
    }
}

fn fits(pattern: &str, path: &str) -> bool {
    let mut segments = path.split('/');
    for wanted in pattern.split('/') {
        let segment = segments.next();
        if let Some(start) = wanted.strip_suffix('*') {
            return segment.unwrap_or_default().starts_with(start);
        }
        if !segment.is_some_and(|it| it == wanted || wanted.starts_with(':')) {
            return false;
        }
    }
    segments.next().is_none()
}
