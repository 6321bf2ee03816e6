//! The part of a card that shows an item as its audience will see it.

use askama::Template;
use vetogate_queue::Request;
use vetogate_requests::layout::Block;
use vetogate_ship::Medium;
use vetogate_ship::release::{Preview, is_source};
use vetogate_sys::System;

use super::blocks::Blocks;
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
    findings: Blocks,
    /// The blocks that repeat what the preview shows. They start collapsed.
    source: Blocks,
}

struct Exhibit {
    name: String,
    medium: Medium,
    address: String,
}

impl Gallery {
    /// `None` unless the request is about an item.
    pub fn of(system: &System, request: &Request, blocks: &[Block]) -> Option<Self> {
        let preview = Preview::of(system, &request.shown)?.ok();
        let names = preview.as_ref().map(Preview::files).unwrap_or_default();
        let top = preview::address(request.number, &request.shown, system.now())?;
        let mut all = names.iter().map(|name| Exhibit {
            name: (*name).to_owned(),
            medium: Medium::of(name),
            address: format!("{top}/{}", encoded(name)),
        });
        let is_previewed =
            |block: &Block| matches!(block, Block::Text { title, .. } if is_source(title));
        let (source, findings): (Vec<_>, Vec<_>) =
            blocks.iter().cloned().partition(|it| !names.is_empty() && is_previewed(it));
        Some(Self {
            exhibits: all.by_ref().take(MOST_SHOWN).collect(),
            linked: all.take(MOST_LINKED).collect(),
            left_out: names.len().saturating_sub(MOST_SHOWN + MOST_LINKED),
            findings: findings.into(),
            source: source.into(),
        })
    }
}

fn encoded(path: &str) -> String {
    let all: String = url::form_urlencoded::byte_serialize(path.as_bytes()).collect();
    all.replace('+', "%20").replace("%2F", "/")
}
