//! Text as a page, with its links kept inside the preview.

use html_escape::encode_text;
use lol_html::{RewriteStrSettings, element, rewrite_str};
use pulldown_cmark::{Options, Parser};
use url::Url;

/// For text that brings no style of its own.
pub(super) const READING: &str = "<!doctype html><meta name=viewport content='width=device-width'>\
    <style>body{max-width:40rem;margin:1rem auto;padding:0 1rem;background:#fff;color:#1c1c1c;\
    font:1.0625rem/1.55 Georgia,serif;overflow-wrap:break-word}h1,h2,h3{line-height:1.2}\
    img,video{max-width:100%}pre{white-space:pre-wrap}table{border-collapse:collapse}\
    td,th{border:1px solid #ccc;padding:.25rem .5rem}\
    blockquote{margin-left:0;padding-left:1rem;border-left:3px solid #ccc}</style>";
const LINKING: [&str; 4] = ["href", "src", "poster", "srcset"];

pub(super) fn plain(text: &str) -> String {
    format!("{READING}<p style='white-space:pre-wrap'>{}</p>", encode_text(text))
}

/// Of the front matter only the title is shown, since readers do not see the rest.
pub(super) fn markdown(text: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let mut body = String::new();
    pulldown_cmark::html::push_html(&mut body, Parser::new_ext(text, options));
    let page = vetogate_text::markdown::Markdown::parse(text).ok();
    let title = page.as_ref().and_then(|page| page.value("title").or(page.value("subject")));
    let title = title.filter(|_| !body.starts_with("<h1"));
    let heading = title.map(|title| format!("<h1>{}</h1>", encode_text(title)));
    format!("{READING}{}{body}", heading.unwrap_or_default())
}

/// Points links to the site's own files at the frozen copy, which is not live yet.
pub(super) struct Links<'a> {
    prefix: &'a str,
    /// The ways to write the site's top folder, each ending in a slash.
    tops: Vec<String>,
}

impl<'a> Links<'a> {
    pub fn new(prefix: &'a str, address: Option<&str>) -> Self {
        let site =
            address.and_then(|it| Url::parse(&format!("{}/", it.trim_end_matches('/'))).ok());
        let tops = match site {
            Some(site) => vec![site.to_string(), site.path().to_owned()],
            None => vec!["/".to_owned()],
        };
        Self { prefix, tops }
    }

    fn moved(&self, link: &str) -> Option<String> {
        if let Some(id) = link.strip_prefix("cid:") {
            return Some(format!(
                "?attachment={}",
                url::form_urlencoded::byte_serialize(id.as_bytes()).collect::<String>()
            ));
        }
        let rest = self.tops.iter().find_map(|top| link.strip_prefix(top.as_str()))?;
        (!link.starts_with("//")).then(|| format!("{}/{rest}", self.prefix))
    }

    pub fn in_html(&self, html: &str) -> String {
        let moved = |link: &str| self.moved(link.trim_start()).unwrap_or_else(|| link.to_owned());
        let relink = element!("[href], [src], [poster], [srcset]", |element| {
            for name in LINKING {
                let Some(value) = element.get_attribute(name) else { continue };
                let links =
                    if name == "srcset" { value.split(',').collect() } else { vec![&*value] };
                element
                    .set_attribute(name, &Vec::from_iter(links.into_iter().map(moved)).join(","))?;
            }
            // Rewriting a style sheet's links would fail its `integrity` check, and its digest has
            // been verified already.
            element.remove_attribute("integrity");
            Ok(())
        });
        let settings = RewriteStrSettings::new().append_element_content_handler(relink);
        self.in_css(&rewrite_str(html, settings).unwrap_or_else(|_| html.to_owned()))
    }

    pub fn in_css(&self, css: &str) -> String {
        let mut parts = css.split("url(");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |done, part| {
            let link = part.trim_start_matches(['"', '\'']);
            let quote = part.strip_suffix(link).unwrap_or_default();
            done + "url(" + quote + self.moved(link).as_deref().unwrap_or(link)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_to_the_site_lead_into_the_preview_and_others_stay_as_they_are() {
        let links = Links::new("/p", Some("https://example.com/blog"));
        let html = r#"<a href="https://example.com/blog/a/"><img srcset="/blog/a.png 1x, b.png 2x"><a href="//example.org/"><b style="background:url('/blog/c.png')">"#;
        let moved = r#"<a href="/p/a/"><img srcset="/p/a.png 1x, b.png 2x"><a href="//example.org/"><b style="background:url('/p/c.png')">"#;
        assert_eq!(links.in_html(html), moved);
    }
}
