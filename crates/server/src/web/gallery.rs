//! The part of a card that shows an item as its audience will see it.

use askama::Template;
use vetogate_queue::Request;
use vetogate_ship::release::{Medium, Preview, is_source};
use vetogate_sign::Content;
use vetogate_sys::System;

use super::blocks::Layout;
use super::preview;
use super::text::text;

const MOST_SHOWN: usize = 6;
const MOST_LINKED: usize = 200;

#[derive(Template)]
#[template(path = "gallery.html")]
pub struct Gallery {
    /// Empty if the frozen copy is not here.
    exhibits: Vec<Exhibit>,
    linked: Vec<Exhibit>,
    left_out: usize,
    findings: Layout,
    /// What the exhibits say already, which is folded away.
    source: Layout,
}

struct Exhibit {
    name: String,
    medium: Medium,
    address: String,
}

impl Gallery {
    /// `None` unless the request is about an item.
    pub fn of(system: &System, request: &Request) -> Option<Self> {
        let Content::Document { kind, sections } = &request.shown.content else { return None };
        let preview = Preview::of(system, &request.shown)?.ok();
        let names = preview.as_ref().map(Preview::files).unwrap_or_default();
        let top = preview::address(request.number, &request.shown, system.now())?;
        let mut all = names.iter().map(|name| Exhibit {
            name: (*name).to_owned(),
            medium: Medium::of(name),
            address: format!("{top}/{}", encoded(name)),
        });
        let (source, findings) =
            sections.iter().cloned().partition(|it| !names.is_empty() && is_source(&it.title));
        let layout = |sections| Layout::of(&Content::Document { kind: *kind, sections });
        Some(Self {
            exhibits: all.by_ref().take(MOST_SHOWN).collect(),
            linked: all.take(MOST_LINKED).collect(),
            left_out: names.len().saturating_sub(MOST_SHOWN + MOST_LINKED),
            findings: layout(findings),
            source: layout(source),
        })
    }
}

fn encoded(path: &str) -> String {
    let all: String = url::form_urlencoded::byte_serialize(path.as_bytes()).collect();
    all.replace('+', "%20").replace("%2F", "/")
}
