//! A request about a draft or a release. All that its approval means is read from its sections, so
//! it is all under the signature.

use vetogate_sign::{Bars, Content, Kind, RequestBody};

/// The titles of the sections that have a meaning.
pub mod title {
    pub const ITEM: &str = "Item";
    pub const FINGERPRINT: &str = "Fingerprint";
    pub const TEXT_FINGERPRINT: &str = "Fingerprint of its text";
    pub const PUBLISHING: &str = "How it is published";
}

/// What a final approval lets out.
#[derive(Debug, PartialEq)]
pub struct ApprovedRelease {
    pub request: u64,
    pub fingerprint: String,
}

#[derive(Clone, Copy)]
pub struct ReleaseRequest<'a>(pub &'a RequestBody);

impl<'a> ReleaseRequest<'a> {
    pub fn section(self, title: &str) -> Option<&'a str> {
        let Content::Document { kind, sections } = &self.0.content else { return None };
        let found = sections.iter().find(|it| it.title == title);
        found.filter(|_| kind.rules().kill == Bars::Item).map(|it| it.text.as_str())
    }

    pub fn kind(self) -> Kind {
        self.0.content.kind()
    }

    pub fn item(self) -> Option<&'a str> {
        self.section(title::ITEM)
    }

    pub fn fingerprint(self) -> Option<&'a str> {
        self.section(title::FINGERPRINT)
    }

    /// The fingerprint of what an approval covers: the text at the text gate, else every byte.
    pub fn covers(self) -> Option<&'a str> {
        self.section(if self.kind() == Kind::Draft {
            title::TEXT_FINGERPRINT
        } else {
            title::FINGERPRINT
        })
    }

    /// The commands and scripts of a release.
    pub fn publishing(self) -> Option<&'a str> {
        self.section(title::PUBLISHING)
    }
}
