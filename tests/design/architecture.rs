//! What ARCHITECTURE.md says of the crates and of the trusted core is so.

use std::fs;
use std::path::Path;

const TOP: &str = env!("CARGO_MANIFEST_DIR");

/// The cells of each row, in the table under this heading, that starts with a name in backticks.
fn rows(heading: &str) -> Vec<Vec<String>> {
    let page = fs::read_to_string(Path::new(TOP).join("ARCHITECTURE.md")).unwrap();
    let section = page.split("\n## ").find(|it| it.starts_with(heading)).unwrap();
    let cells = |row: &str| row.split('|').skip(1).map(|it| it.trim().replace('`', "")).collect();
    let rows: Vec<_> = section.lines().filter(|it| it.starts_with("| `")).map(cells).collect();
    assert!(!rows.is_empty(), "{heading} has no table");
    rows
}

fn lines_in(path: &Path) -> usize {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| lines_in(&entry.unwrap().path())).sum();
    }
    if path.ends_with("tests.rs") { 0 } else { fs::read_to_string(path).unwrap().lines().count() }
}

#[test]
fn the_trusted_core_has_the_stated_size() {
    for row in rows("The trusted core") {
        let stated: usize = row[1].replace(',', "").parse().unwrap();
        let counted: usize = row[0].split(' ').map(|it| lines_in(&Path::new(TOP).join(it))).sum();
        assert!(stated.abs_diff(counted) * 10 <= counted, "{} has {counted} lines", row[0]);
    }
}

#[test]
fn each_crate_is_listed_and_depends_only_on_those_below_it() {
    let listed: Vec<_> = rows("Crates").into_iter().map(|mut row| row.remove(0)).collect();
    for folder in fs::read_dir(Path::new(TOP).join("crates")).unwrap().map(Result::unwrap) {
        let name = folder.file_name().into_string().unwrap();
        if name == "bench" {
            continue;
        }
        let place = listed.iter().position(|it| *it == name);
        let below = &listed[place.unwrap_or_else(|| panic!("{name} is not listed")) + 1..];
        let manifest = fs::read_to_string(folder.path().join("Cargo.toml")).unwrap();
        let manifest: toml::Table = manifest.parse().unwrap();
        let used = manifest["dependencies"].as_table().unwrap().keys();
        for used in used.filter_map(|it| it.strip_prefix("vetogate-")) {
            assert!(below.iter().any(|it| it == used), "{name} depends on {used}");
        }
    }
}
