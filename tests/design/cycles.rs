//! No modules of one crate import each other in a circle.
//!
//! At each level, the children of a module are compared with each other and with that module's own
//! code. A child counts with everything below it. Calling a method imports nothing, so a child that
//! is merely a further `impl` block of its parent's type makes no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::modules::{Crate, Segments};

/// Uses between any two of these are allowed. Their types hold each other: a script's syntax tree
/// holds constants, and a function value holds its syntax tree.
const RECURSIVE_BY_NATURE: &[&str] =
    &["effects::languages::script::syntax", "effects::languages::script::value"];

/// For each module, the others on its level that it uses, with one example.
type Graph = BTreeMap<Segments, BTreeMap<Segments, String>>;

/// One graph for each parent.
fn graphs(modules: &Crate) -> Vec<Graph> {
    let mut levels = BTreeMap::<Segments, Graph>::new();
    for (user, definer, path) in modules.dependencies() {
        let depth = user.iter().zip(&definer).take_while(|(one, other)| one == other).count();
        let on_level = |module: &Segments| module.iter().take(depth + 1).cloned().collect();
        let graph = levels.entry(user[..depth].to_vec()).or_default();
        let example = format!(
            "`{path}` in {}",
            if user.is_empty() { "the root".into() } else { user.join("::") }
        );
        graph.entry(on_level(user)).or_default().entry(on_level(&definer)).or_insert(example);
    }
    levels.into_values().collect()
}

fn reaches(graph: &Graph, from: &Segments, to: &Segments) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
    while let Some(module) = pending.pop() {
        let used = graph.get(module).into_iter().flat_map(BTreeMap::keys);
        pending.extend(used.filter(|next| seen.insert(*next)));
    }
    seen.contains(to)
}

/// Each module that is on a circle, with the uses that put it there. Uses between two `exempt`
/// modules do not count.
fn on_circles(name: &str, modules: &Crate, exempt: &[&str]) -> BTreeMap<String, Vec<String>> {
    let full = |module: &Segments| [&[name.to_owned()], &module[..]].concat().join("::");
    let is_exempt = |module: &Segments| exempt.contains(&full(module).as_str());
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for graph in graphs(modules) {
        for (user, used) in &graph {
            for (definer, example) in used {
                if reaches(&graph, definer, user) && !(is_exempt(user) && is_exempt(definer)) {
                    let line = format!("uses {}: {example}", full(definer));
                    found.entry(full(user)).or_default().push(line);
                }
            }
        }
    }
    found
}

fn workspace() -> Vec<(String, Crate)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = fs::read_dir(top.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let read = |folder: &Path, name: &str| {
        let roots = ["src/lib.rs", "src/main.rs"].map(|root| folder.join(root));
        Some((name.to_owned(), Crate::read(roots.iter().find(|root| root.exists())?)))
    };
    let mut crates = vec![read(top, "vetogate").unwrap()];
    crates.extend(folders.filter_map(|folder| read(&folder, folder.file_name()?.to_str()?)));
    crates
}

#[test]
#[ignore = "slow"]
fn no_modules_of_one_crate_import_each_other_in_a_circle() {
    let crates = workspace();
    let find = |exempt| -> BTreeMap<_, _> {
        crates.iter().flat_map(|(name, modules)| on_circles(name, modules, exempt)).collect()
    };
    let (all, found) = (find(&[]), find(RECURSIVE_BY_NATURE));
    let needless = Vec::from_iter(RECURSIVE_BY_NATURE.iter().filter(|it| !all.contains_key(**it)));
    assert!(found.is_empty(), "these modules are on a circle: {found:#?}");
    assert!(
        needless.is_empty(),
        "these are on no circle, so take them off the list: {needless:#?}"
    );
}

#[test]
fn circles_are_found_however_the_paths_are_written() {
    let cases = [
        (
            "mod a { use crate::b::B; pub struct A; } mod b { use super::a::A; pub struct B; }",
            "c::a c::b",
        ),
        (
            "mod a { pub fn f() { crate::b::g() } } mod b { pub fn g() { m!(crate::a::f()) } }",
            "c::a c::b",
        ),
        (
            "pub use a::A; pub use b::*; mod a { pub struct A(crate::B); } mod b { pub struct B(crate::A); }",
            "c::a c::b",
        ),
        (
            "mod a { use crate::b as x; pub struct A(x::i::I); } mod b { pub mod i { pub struct I(crate::a::A); } }",
            "c::a c::b",
        ),
        (
            "mod a { pub struct A(crate::b::B); } mod b { pub struct B(crate::d::D); } mod d { pub struct D(crate::a::A); }",
            "c::a c::b c::d",
        ),
        ("mod p { struct P(k::K); mod k { use super::*; pub struct K(P); } }", "c::p c::p::k"),
        (
            "pub use a::a; mod a { pub fn a() { crate::b::b() } } mod b { pub fn b() { crate::a() } }",
            "c::a c::b",
        ),
        // A parent that only re-exports, a further `impl` block, and test code.
        ("pub use a::A; pub struct R; mod a { pub struct A(crate::R); }", ""),
        ("struct P; fn f() { P::g() } mod k { use super::P; impl P { pub fn g() {} } }", ""),
        (
            "mod a { pub struct A(crate::b::B); } mod b { pub struct B; #[cfg(test)] use crate::a::A; }",
            "",
        ),
    ];
    for (source, expected) in cases {
        let found = Vec::from_iter(on_circles("c", &Crate::parse(source), &[]).into_keys());
        assert_eq!(found.join(" "), expected, "{source}");
    }
}
