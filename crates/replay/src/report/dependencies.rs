//! The packages that a project's manifests list, and which of them a session added.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use toml_edit::{DocumentMut, Item};
use vetogate_gate::package_name;
use vetogate_snapshots::Revision;
use vetogate_text::without_bom;

/// `None` if the text cannot be parsed.
type Reader = fn(&str) -> Option<Vec<String>>;

fn reader_of(path: &Path) -> Option<Reader> {
    let name = path.file_name()?.to_str()?;
    let is_requirements =
        name.starts_with("requirements") || path.parent()?.ends_with("requirements");
    Some(match name {
        "package.json" | "composer.json" => in_json,
        "Cargo.toml" | "pyproject.toml" | "Pipfile" => in_toml,
        "go.mod" => in_go_mod,
        "Gemfile" => in_gemfile,
        _ if is_requirements && (name.ends_with(".txt") || name.ends_with(".in")) => in_lines,
        _ => return None,
    })
}

pub fn is_manifest(path: &Path) -> bool {
    reader_of(path).is_some()
}

/// Each with its manifest. One that a later revision takes out again does not count, nor one that
/// it puts back.
pub fn added(revisions: &[Revision]) -> BTreeSet<(&Path, String)> {
    let (mut added, mut removed) = (BTreeSet::new(), BTreeSet::new());
    for Revision { path, before, after } in revisions {
        let listed = |text: &str| {
            let names =
                if text.is_empty() { Vec::new() } else { reader_of(path)?(without_bom(text))? };
            let names = names.iter().filter_map(|it| package_name(it));
            Some(BTreeSet::from_iter(names.map(|name| (path.as_path(), name))))
        };
        let Some((before, after)) = listed(before).zip(listed(after)) else { continue };
        removed.extend((&before - &after).into_iter().filter(|it| !added.remove(it)));
        added.extend((&after - &before).into_iter().filter(|it| !removed.remove(it)));
    }
    added
}

fn in_json(text: &str) -> Option<Vec<String>> {
    const LISTS: [&str; 6] = [
        "dependencies",
        "devDependencies",
        "optionalDependencies",
        "peerDependencies",
        "require",
        "require-dev",
    ];
    let manifest: Value = serde_json::from_str(text).ok()?;
    let lists = LISTS.iter().filter_map(|key| manifest.get(key)?.as_object());
    Some(lists.flat_map(|list| list.keys().cloned()).collect())
}

fn in_toml(text: &str) -> Option<Vec<String>> {
    let manifest: DocumentMut = text.parse().ok()?;
    let (mut names, mut ahead) = (Vec::new(), vec![("", "", manifest.as_item())]);
    while let Some((parent, key, item)) = ahead.pop() {
        let is_list = key.ends_with("dependencies")
            || key == "dependency-groups"
            || matches!(
                (parent, key),
                ("", "packages" | "dev-packages") | ("build-system", "requires")
            );
        if is_list {
            names.extend(in_toml_list(item));
        } else if let Some(table) = item.as_table_like() {
            ahead.extend(table.iter().map(|(inner, item)| (key, inner, item)));
        }
    }
    Some(names)
}

/// An array of requirements, or a table whose keys name packages or groups of requirements.
fn in_toml_list(list: &Item) -> Vec<String> {
    let requirements = |item: &Item| {
        Some(Vec::from_iter(item.as_array()?.iter().filter_map(|it| Some(it.as_str()?.to_owned()))))
    };
    let of_key = |(key, item): (&str, &Item)| {
        // Cargo fetches a renamed dependency by its `package`, and Poetry lists the interpreter.
        let name = item.get("package").and_then(Item::as_str).unwrap_or(key);
        requirements(item)
            .unwrap_or_else(|| Vec::from_iter((key != "python").then(|| name.to_owned())))
    };
    let keys = list.as_table_like().into_iter().flat_map(|table| table.iter());
    requirements(list).unwrap_or_else(|| keys.flat_map(of_key).collect())
}

fn in_lines(text: &str) -> Option<Vec<String>> {
    let lines = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
    let lines = lines.map(|line| line.strip_prefix("-e ").unwrap_or(line));
    Some(lines.filter(|line| !line.starts_with('-')).map(str::to_owned).collect())
}

fn in_go_mod(text: &str) -> Option<Vec<String>> {
    let mut is_in_block = false;
    let required = text.lines().filter(|line| !line.contains("// indirect")).filter_map(|line| {
        match *Vec::from_iter(line.split_whitespace()) {
            ["require", "(", ..] => is_in_block = true,
            [")", ..] => is_in_block = false,
            ["require", name, ..] => return Some(name.to_owned()),
            [name, ..] if is_in_block => return Some(name.to_owned()),
            _ => {}
        }
        None
    });
    Some(required.collect())
}

fn in_gemfile(text: &str) -> Option<Vec<String>> {
    let gems = text.lines().filter_map(|line| line.trim_start().strip_prefix("gem "));
    Some(gems.filter_map(|rest| rest.split(['"', '\'']).nth(1)).map(str::to_owned).collect())
}
