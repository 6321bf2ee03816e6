//! Finds a project's migrations, schema files and payment code, which belong in red zones.

mod paths;
mod payments;
mod schemas;

use std::collections::BTreeMap;
use std::path::Path;

use ignore::{DirEntry, WalkBuilder};
use vetogate_policy::sections::decisions::names_path;
use vetogate_policy::{Policy, PolicyScope, Zone, is_tool_made_folder};
use vetogate_text::{listed, some_of};

use crate::starter::values::list;

/// Folders that hold what only looks like the real thing, or is someone else's.
const SKIPPED: &str = "doc docs documentation test tests spec specs e2e testdata fixture fixtures \
    mock mocks stubs examples samples templates third_party third-party deps";
/// When more zones than this end alike, one pattern stands for all. The hook tries every pattern.
const MOST_ALIKE: usize = 8;

/// A path that should be a red zone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RedZone {
    pub pattern: String,
    /// One of its files, from the project's root.
    pub sample: String,
}

/// Goes once through the names of the files that git does not ignore.
pub fn find(root: &Path) -> Vec<RedZone> {
    let files = files(root);
    let found = schemas::find(root, &files).into_iter().chain(payments::find(&files));
    let mut zones = BTreeMap::new();
    for (guarded, sample) in found {
        zones.entry(guarded.pattern()).or_insert(sample);
    }
    let is_in_another = |pattern: &str| {
        let folders = pattern.match_indices('/').filter_map(|(end, _)| pattern.get(..end));
        folders.map(|it| format!("{it}/**")).any(|it| it != pattern && zones.contains_key(&it))
    };
    let mut by_ending = BTreeMap::<_, Vec<_>>::new();
    for (pattern, sample) in zones.iter().filter(|(pattern, _)| !is_in_another(pattern)) {
        let zone = RedZone { pattern: pattern.clone(), sample: (*sample).to_owned() };
        by_ending.entry(ending(pattern)).or_default().push(zone);
    }
    let merged = by_ending.into_iter().flat_map(|(ending, alike)| {
        let is_many = alike.len() > MOST_ALIKE;
        alike.into_iter().map(move |zone| match is_many {
            true => RedZone { pattern: format!("**{ending}"), ..zone },
            false => zone,
        })
    });
    let mut zones: Vec<_> = merged.collect();
    zones.sort_by(|one, other| one.pattern.cmp(&other.pattern));
    zones
}

/// The patterns that leave the tests and templates of payment code out of these zones.
pub fn spared(root: &Path, zones: &[RedZone]) -> Vec<String> {
    zones.iter().flat_map(|zone| payments::spared(root, &zone.pattern, &zone.sample)).collect()
}

/// The last two names of a pattern's path, as in `/db/migrate/**`.
fn ending(pattern: &str) -> &str {
    let slash = pattern.trim_end_matches("/**").rmatch_indices('/').nth(1);
    slash.and_then(|(start, _)| pattern.get(start..)).unwrap_or(pattern)
}

/// Sorted. A name that a policy could not spell is left out.
fn files(root: &Path) -> Vec<String> {
    let is_folder = |entry: &DirEntry| entry.file_type().is_some_and(|it| it.is_dir());
    let mut walk = WalkBuilder::new(root);
    walk.ignore(false).require_git(false).parents(false).git_global(false);
    walk.filter_entry(move |entry| !is_folder(entry) || !is_skipped(entry.path()));
    let name = |entry: DirEntry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned());
    let files = walk.build().flatten().filter(|it| it.file_type().is_some_and(|it| it.is_file()));
    let mut files: Vec<_> =
        files.filter_map(name).filter(|it| !it.contains(char::is_control)).collect();
    files.sort_unstable();
    files
}

fn is_skipped(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // `com/example` is a Java package, and `Shop.Tests` is a .NET project.
    is_tool_made_folder(folder)
        || listed(SKIPPED, name.trim_matches('_'))
        || (name == "example"
            && !folder.ends_with("com/example")
            && !folder.ends_with("org/example"))
        || (name.contains('.') && name.ends_with("tests"))
}

/// Those that no red zone takes in. A `!` pattern says that one is left out on purpose.
pub fn unguarded(mut found: Vec<RedZone>, policy: &Policy) -> Vec<RedZone> {
    let red = PolicyScope::BOTH.map(|scope| policy.zone(Zone::Red, scope)).concat();
    found.retain(|it| !names_path(red.iter().map(|it| it.trim_start_matches('!')), &it.sample));
    found
}

/// The line of `[zones]` that guards these too. Setting `red` replaces the default, so the line
/// repeats what holds now.
pub fn policy_line(added: &[RedZone], policy: &Policy) -> String {
    format!("red = {}", list(&with_patterns(policy.zone(Zone::Red, PolicyScope::Project), added)))
}

/// `patterns`, followed by that of each zone, once.
pub fn with_patterns<'a>(mut patterns: Vec<&'a str>, zones: &'a [RedZone]) -> Vec<&'a str> {
    patterns.extend(zones.iter().map(|zone| zone.pattern.as_str()));
    patterns.dedup();
    patterns
}

/// The first few, for a sentence.
pub fn named(zones: &[RedZone]) -> String {
    some_of(with_patterns(Vec::new(), zones).iter().map(|it| it.trim_start_matches('/')), 6)
}

/// What is wrong while these are unguarded, and how to put it right.
pub fn advice(unguarded: &[RedZone], policy: &Policy) -> (String, String) {
    let what = format!(
        "No red zone guards what looks like migrations, a schema or payment code: {}.",
        named(unguarded)
    );
    let remedy = format!(
        "Put `{}` under `[zones]` in vetogate.toml, and run `vetogate policy accept`. \
         A `!` before a pattern leaves it out on purpose.",
        policy_line(unguarded, policy)
    );
    (what, remedy)
}

#[cfg(test)]
mod tests;
