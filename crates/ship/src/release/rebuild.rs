//! Telling a second build of the same site from a site that has changed.

use std::sync::LazyLock;

use regex::Regex;

use super::changes::{ManifestChange, between};
use super::{Frozen, wording};
use crate::Medium;

/// Patterns of the time stamps that site generators write.
const STAMPS: [&str; 4] = [
    r"(?s:<!--.*?-->)",
    r"<(?:lastmod|lastBuildDate|updated)>[^<]*",
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?",
    r"\?(?:[vt]=)?\d{10,13}\b",
];
static STAMP: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&STAMPS.join("|")).ok());

/// Whether two builds differ in time stamps and comments alone, none of which a visitor sees.
pub fn is_rebuild(old: &Frozen, new: &Frozen) -> bool {
    let is_restamped = |name: &str| {
        let (before, after, stamp) = (old.text(name)?, new.text(name)?, STAMP.as_ref()?);
        let reads_the_same =
            || Medium::of(name) != Medium::Html || wording::of(&before) == wording::of(&after);
        Some(stamp.split(&before).eq(stamp.split(&after)) && reads_the_same())
    };
    // A `.gz` copy of a file holds the time stamp too, so only the uncompressed file is compared.
    let is_twin =
        |name: &str| name.strip_suffix(".gz").is_some_and(|it| new.manifest.files.contains_key(it));
    between(&old.manifest, &new.manifest).into_iter().all(|(change, name)| {
        change == ManifestChange::Changed && (is_twin(name) || is_restamped(name) == Some(true))
    })
}
