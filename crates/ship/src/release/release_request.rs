//! The sections of a request about an item. All that an approval means is read back from these,
//! so it is all under the signature.

use vetogate_sign::{Content, Kind, RequestBody, Section};

use super::{Frozen, Manifest};

const ITEM: &str = "Item";
const FINGERPRINT: &str = "Fingerprint";
const TEXT_FINGERPRINT: &str = "Fingerprint of its text";
const OTHERS: &str = "Files that are not spelled out here";
const TEXT_OF: &str = "Text of ";
pub(super) const PUBLISHING: &str = "How it is published";
pub(super) const ADDRESS: &str = "address: ";
pub(super) const DIFFERENCES: &str = "Files that differ";
/// The most text that a request spells out.
const MOST_TEXT: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct ReleaseRequest<'a>(pub &'a RequestBody);

impl<'a> ReleaseRequest<'a> {
    fn section(self, title: &str) -> Option<&'a str> {
        let Content::Document { kind: Kind::Draft | Kind::Release, sections } = &self.0.content
        else {
            return None;
        };
        sections.iter().find(|it| it.title == title).map(|it| it.text.as_str())
    }

    pub fn kind(self) -> Kind {
        self.0.content.kind()
    }

    pub fn item(self) -> Option<&'a str> {
        self.section(ITEM)
    }

    pub fn fingerprint(self) -> Option<&'a str> {
        self.section(FINGERPRINT)
    }

    /// The fingerprint of what an approval covers: the text at the text gate, else every byte.
    pub fn covers(self) -> Option<&'a str> {
        self.section(if self.kind() == Kind::Draft { TEXT_FINGERPRINT } else { FINGERPRINT })
    }

    /// The commands and scripts of a release.
    pub fn publishing(self) -> Option<&'a str> {
        self.section(PUBLISHING)
    }

    pub(super) fn address(self) -> Option<&'a str> {
        self.publishing()?.lines().find_map(|line| line.strip_prefix(ADDRESS))
    }

    pub(super) fn differences(self) -> Option<&'a str> {
        self.section(DIFFERENCES)
    }

    /// Whether a preview says what this section says, so that a page may fold it away.
    pub fn is_source(title: &str) -> bool {
        title.starts_with(TEXT_OF) || [ITEM, FINGERPRINT, TEXT_FINGERPRINT, OTHERS].contains(&title)
    }
}

pub(super) fn section(title: impl Into<String>, text: impl Into<String>) -> Section {
    Section { title: title.into(), text: text.into() }
}

/// The sections that bind a request to the bytes of `whole`, and at the text gate of `text`.
pub fn binding(item: &str, whole: &Manifest, text: Option<&Manifest>) -> Vec<Section> {
    let mut sections = vec![section(ITEM, item), section(FINGERPRINT, whole.fingerprint())];
    sections.extend(text.map(|text| section(TEXT_FINGERPRINT, text.fingerprint())));
    sections
}

/// The item in words, for a terminal: each text in full, and the names of the other files.
pub fn contents(frozen: &Frozen) -> Vec<Section> {
    let (mut sections, mut others, mut room) = (Vec::new(), Vec::new(), MOST_TEXT);
    for name in frozen.manifest.files.keys() {
        let is_wanted = room > 0 && super::Medium::of(name).is_text();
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

/// One on each line, as far as a person would read.
pub(super) fn listed(mut lines: Vec<String>, noun: &str) -> String {
    const MOST_LINES: usize = 60;
    if let Some(more) = lines.len().checked_sub(MOST_LINES).filter(|more| *more > 0) {
        lines.truncate(MOST_LINES);
        lines.push(format!("and {more} more {noun}"));
    }
    lines.join("\n")
}
