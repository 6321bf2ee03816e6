//! Writing the sections of a request about an item.

use vetogate_authority::items::ReleaseRequest;
use vetogate_authority::items::title::{FINGERPRINT, ITEM, TEXT_FINGERPRINT};
use vetogate_sign::Section;

use super::{FileManifest, Frozen};
use crate::Medium;

const OTHERS: &str = "Files that are not spelled out here";
const TEXT_OF: &str = "Text of ";
pub(super) const ADDRESS: &str = "address: ";
pub(super) const DIFFERENCES: &str = "Files that differ";
/// The most text that a request spells out.
const MOST_TEXT: usize = 1 << 20;

/// The address at which a release is published.
pub(super) fn address_in(request: ReleaseRequest<'_>) -> Option<&str> {
    request.publishing()?.lines().find_map(|line| line.strip_prefix(ADDRESS))
}

/// Whether the section only repeats what a preview shows, so that a page may collapse it.
pub fn is_source(title: &str) -> bool {
    title.starts_with(TEXT_OF) || [ITEM, FINGERPRINT, TEXT_FINGERPRINT, OTHERS].contains(&title)
}

pub(super) fn section(title: impl Into<String>, text: impl Into<String>) -> Section {
    Section { title: title.into(), text: text.into() }
}

/// The sections that bind a request to the bytes of `whole`, and at the text gate of `text`.
pub fn binding(item: &str, whole: &FileManifest, text: Option<&FileManifest>) -> Vec<Section> {
    let mut sections = vec![section(ITEM, item), section(FINGERPRINT, whole.fingerprint())];
    sections.extend(text.map(|text| section(TEXT_FINGERPRINT, text.fingerprint())));
    sections
}

/// The item in words, for a terminal: each text in full, and the names of the other files.
pub fn contents(frozen: &Frozen) -> Vec<Section> {
    let (mut sections, mut others, mut room) = (Vec::new(), Vec::new(), MOST_TEXT);
    for name in frozen.manifest.files.keys() {
        let is_wanted = room > 0 && Medium::of(name).is_text();
        match is_wanted.then(|| frozen.text(name)).flatten() {
            Some(text) if text.len() <= room => {
                room -= text.len();
                sections.push(section(format!("{TEXT_OF}{name}"), text));
            }
            _ => others.push(name.clone()),
        }
    }
    if !others.is_empty() {
        sections.push(section(OTHERS, listed(others, "files")));
    }
    sections
}

/// One on each line, cut off after the first 60.
pub(super) fn listed(mut lines: Vec<String>, noun: &str) -> String {
    const MOST_LINES: usize = 60;
    if let Some(more) = lines.len().checked_sub(MOST_LINES).filter(|more| *more > 0) {
        lines.truncate(MOST_LINES);
        lines.push(format!("and {more} more {noun}"));
    }
    lines.join("\n")
}
