//! What differs between two copies of an item.

use vetogate_sign::Section;
use vetogate_text::diff;

use super::sections::{DIFFERENCES, listed, section};
use super::{FileManifest, Frozen, wording};
use crate::Medium;

const MOST_DIFFS: usize = 10;
/// A longer file is only named, since a diff can take quadratic time.
const MOST_LINES: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ManifestChange {
    New,
    Changed,
    Removed,
}

/// The files that differ, pages first.
pub(super) fn between<'a>(
    old: &'a FileManifest,
    new: &'a FileManifest,
) -> Vec<(ManifestChange, &'a str)> {
    let present = new.files.iter().filter_map(|(name, digest)| match old.files.get(name) {
        None => Some((ManifestChange::New, name.as_str())),
        Some(before) => (before != digest).then_some((ManifestChange::Changed, name.as_str())),
    });
    let gone = old.files.keys().filter(|name| !new.files.contains_key(*name));
    let mut all: Vec<_> =
        present.chain(gone.map(|name| (ManifestChange::Removed, &**name))).collect();
    all.sort_by_key(|(_, name)| !is_page(name));
    all
}

pub(super) fn is_page(name: &str) -> bool {
    matches!(Medium::of(name), Medium::Html | Medium::Markdown | Medium::Mail)
}

/// How a draft has changed since it was sent back, line by line.
pub fn since_sent_back(old: &Frozen, new: &Frozen) -> Vec<Section> {
    let source = |copy: &Frozen, name: &str| copy.text(name).filter(|_| Medium::of(name).is_text());
    sections(old, new, "Changes since it was sent back", source, |diff| diff)
}

/// How the words that visitors read differ from the last release.
pub fn since_last_release(old: &Frozen, new: &Frozen) -> Vec<Section> {
    let words = |copy: &Frozen, name: &str| match Medium::of(name) {
        Medium::Html => copy.text(name).map(|html| wording::of(&html)),
        Medium::Markdown | Medium::Mail => copy.text(name),
        _ => None,
    };
    let cut = |diff: String| listed(diff.lines().map(str::to_owned).collect(), "lines");
    sections(old, new, "Wording that differs from the last release", words, cut)
}

fn sections(
    old: &Frozen,
    new: &Frozen,
    title: &str,
    read: impl Fn(&Frozen, &str) -> Option<String>,
    cut: impl Fn(String) -> String,
) -> Vec<Section> {
    let changes = between(&old.manifest, &new.manifest);
    let diffs = changes.iter().filter_map(|(_, name)| {
        let (before, after) = (read(old, name), read(new, name));
        let is_long = before.iter().chain(&after).any(|text| text.lines().count() > MOST_LINES);
        (before != after && !is_long)
            .then(|| section(title, cut(diff::unified(name, before.as_deref(), after.as_deref()))))
    });
    let diffs: Vec<_> = diffs.take(MOST_DIFFS).collect();
    if !new.manifest.is_folder && !diffs.is_empty() {
        return diffs;
    }
    let line = |(change, name): &(ManifestChange, &str)| match change {
        ManifestChange::New => format!("new      {name}"),
        ManifestChange::Changed => format!("changed  {name}"),
        ManifestChange::Removed => format!("removed  {name}"),
    };
    let list = match changes.is_empty() {
        true => "none".to_owned(),
        false => listed(changes.iter().map(line).collect(), "files"),
    };
    std::iter::once(section(DIFFERENCES, list)).chain(diffs).collect()
}

/// The files of a first release, which has nothing to be compared with.
pub fn inventory(manifest: &FileManifest) -> Section {
    let mut names: Vec<_> = manifest.files.keys().cloned().collect();
    names.sort_by_key(|name| !is_page(name));
    section("Files in this first release", listed(names, "files"))
}
