//! One pass over a page.

use super::state::{Page, PageHead};
use super::{drafts, head};
use crate::check::html::{self, HtmlToken, Tag, unescaped};
use crate::check::prose::Prose;
use crate::check::visit::Visit;
use crate::check::{Check, css, wording};

/// Elements that show code, where a placeholder or a local address is an example.
const SAMPLES: [&str; 6] = ["pre", "code", "kbd", "samp", "tt", "math"];
/// Elements that may stand within a word or a phrase.
const INLINE: [&str; 11] =
    ["a", "span", "em", "strong", "b", "i", "u", "s", "mark", "small", "wbr"];

pub(in crate::check) fn check(visit: &mut Visit<'_>) {
    let text = visit.text;
    if text.trim().is_empty() {
        return visit.refuse(Check::EmptyPage, 0, "has nothing in it");
    }
    drafts::check_file(visit);
    let mut page = Page {
        everything: (!visit.site.private.is_empty()).then(Prose::default),
        visit,
        head: PageHead::default(),
        prose: Prose::default(),
        anchors: Vec::new(),
        own_links: Vec::new(),
        open_samples: 0,
        open_templates: 0,
        open_svgs: 0,
    };
    let parsed = html::parse(text, |at, token| {
        if let Some(everything) = &mut page.everything {
            gather(everything, at, &token);
        }
        match token {
            HtmlToken::Start(tag) => page.start(at, &tag),
            HtmlToken::End(name) => page.nest(&name, false),
            HtmlToken::Text(text) if page.open_samples + page.open_templates == 0 => {
                page.prose.add(at, &unescaped(text));
            }
            HtmlToken::Text(_) => {}
            HtmlToken::Comment(text) => drafts::check_comment(page.visit, at, text),
            HtmlToken::Doctype => page.head.is_document = true,
        }
    });
    if parsed.is_err() {
        page.visit.refuse(Check::Secret, 0, "has too many unclosed elements to search");
    }
    page.finish();
}

fn gather(words: &mut Prose, at: usize, token: &HtmlToken<'_, '_>) {
    match token {
        HtmlToken::Text(text) => words.add(at, &unescaped(text)),
        HtmlToken::Comment(text) => words.add_line(at, text),
        HtmlToken::Start(tag) => {
            let said = ["alt", "title", "content"].iter().filter_map(|it| tag.get(it));
            said.for_each(|text| words.add_line(at, &text));
            if !INLINE.contains(&&*tag.name) {
                words.add_line(tag.content_start, tag.content);
            }
        }
        HtmlToken::End(name) if !INLINE.contains(&&**name) => words.end_line(),
        HtmlToken::End(_) | HtmlToken::Doctype => {}
    }
}

impl Page<'_, '_> {
    fn nest(&mut self, name: &str, opens: bool) {
        if INLINE.contains(&name) {
            return;
        }
        self.prose.end_line();
        let open = match name {
            "template" => &mut self.open_templates,
            "svg" => &mut self.open_svgs,
            _ if SAMPLES.contains(&name) => &mut self.open_samples,
            _ => return,
        };
        *open = if opens { *open + 1 } else { open.saturating_sub(1) };
    }

    fn start(&mut self, at: usize, tag: &Tag<'_, '_>) {
        if !tag.closes_itself {
            self.nest(&tag.name, true);
        }
        for (name, value) in tag.attributes {
            let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
            if is("id") || (is("name") && tag.name == "a") {
                self.anchors.push(self.visit.site.anchors.hash(&unescaped(value)));
            } else if is("style") && value.contains('(') && self.open_templates == 0 {
                css::check(self.visit, &unescaped(value), at);
            }
        }
        // A script fills a template in before anything of it is shown or loaded.
        if self.open_templates == 0 {
            drafts::check_tag(self.visit, at, tag);
            self.element(at, tag);
        }
    }

    fn finish(self) {
        let Self { visit, head, prose, everything, anchors, mut own_links, .. } = self;
        // A redirect page hands the fragment to its target, so its own anchors are not checked.
        if !head.forwards {
            visit.site.anchors.set(visit.file.id, anchors);
        }
        // A 404 page needs a <base>, which sends a link to one of its own headings to the home page.
        if head::is_error_page(visit.file) {
            let is_own = |name: &str| visit.site.anchors.has(visit.file.id, name) == Some(true);
            own_links.retain(|(_, address)| !is_own(address.trim_start_matches('#')));
        }
        for (at, address) in own_links {
            visit.follow(Check::Link, at, &address);
        }
        head.finish(visit);
        wording::check_prose(visit, &prose);
        if let Some(words) = everything {
            wording::check_private(visit, &words.text, |at| words.source(at));
        }
    }
}
