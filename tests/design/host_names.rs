//! No shipped code outside a host's own folder names that host.
//!
//! Comments, and so the help of the commands, may. So may tests and benchmarks.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Item;
use vetogate_hosts::Host;

use crate::modules::{is_for_tests, items_in};

const HOSTS: &str = "crates/hosts/src";
/// The list of the hosts, and the declarations of their modules.
const LISTS: [&str; 2] = ["host.rs", "lib.rs"];
const NOT_SHIPPED: [&str; 5] = ["crates/bench", "tests", "tests.rs", "benches", "examples"];

fn top() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn sources(path: &Path) -> Vec<PathBuf> {
    let mut own = Host::ALL.map(Host::id).into_iter().chain(LISTS);
    if own.any(|name| path == top().join(HOSTS).join(name))
        || NOT_SHIPPED.iter().any(|name| path.ends_with(name))
    {
        Vec::new()
    } else if path.is_dir() {
        children(path).flat_map(|child| sources(&child)).collect()
    } else {
        path.extension().filter(|it| *it == "rs").map(|_| path.to_owned()).into_iter().collect()
    }
}

/// The words of `CLAUDE_PROJECT_DIR`, `isCodex` or `"/etc/gemini-cli"`, in lower case.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in text.chars() {
        spaced.extend((last.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        last = letter;
    }
    spaced.split(|it: char| !it.is_alphabetic()).map(str::to_owned).collect()
}

/// Whether a name or a literal holds a host's name, or an event or tool that only one host has.
fn names_a_host(token: &str) -> bool {
    let is_name = |word: &str, id: &str| {
        word.strip_prefix(id).is_some_and(|rest| ["", "s", "code", "cli"].contains(&rest))
    };
    let text = syn::parse_str::<syn::LitStr>(token).map(|literal| literal.value());
    let words = words(text.as_deref().unwrap_or(token));
    let is_term = |host: Host, text: &str| {
        let protocol = host.protocol();
        protocol.events.before_tool == text
            || protocol.workflow_agent == Some(text)
            || protocol.tools.messengers.contains(&text)
            // A policy calls every host's shell tool by the default host's name for it.
            || (protocol.tools.shell == text && text != Host::default().protocol().tools.shell)
    };
    Host::ALL.into_iter().any(|host| {
        words.iter().any(|word| is_name(word, host.id()))
            || text.as_deref().is_ok_and(|text| is_term(host, text))
    })
}

fn mentions(tokens: TokenStream) -> Vec<String> {
    let is_comment = |inner: &TokenStream| inner.to_string().starts_with("doc =");
    let each = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) if is_comment(&group.stream()) => Vec::new(),
        TokenTree::Group(group) => mentions(group.stream()),
        TokenTree::Punct(_) => Vec::new(),
        _ => Some(token.to_string()).filter(|it| names_a_host(it)).into_iter().collect(),
    });
    each.collect()
}

fn mentions_in(items: &[Item]) -> Vec<String> {
    let shipped = items.iter().filter(|item| !is_for_tests(item));
    shipped.flat_map(|item| mentions(item.to_token_stream())).collect()
}

#[test]
#[ignore = "slow"]
fn only_its_own_folder_names_a_host() {
    let files = [sources(&top().join("src")), sources(&top().join("crates"))].concat();
    assert!(files.contains(&top().join(HOSTS).join("payload.rs")));
    let found = files.iter().map(|file| (file, mentions_in(&items_in(file))));
    let found: Vec<_> = found.filter(|(_, mentions)| !mentions.is_empty()).collect();
    assert!(found.is_empty(), "ask the host's description instead: {found:#?}");
}

#[test]
fn a_name_is_found_in_any_spelling_but_not_in_a_comment_or_a_test() {
    let found = |source: &str| mentions_in(&syn::parse_file(source).unwrap().items).len();
    for code in [
        "host != Host::Gemini",
        "is_codex",
        "ClaudeSettings",
        r#"home.join(".claude/projects")"#,
        r#"var("CLAUDECODE")"#,
        r#"format!("a\ncodex")"#,
        r#"tool == "run_shell_command""#,
    ] {
        assert_eq!(found(&format!("fn f() {{ {code}; }}")), 1, "{code}");
    }
    let harmless = "/// Codex\nfn f() { included(); } // Claude\n#[cfg(test)] fn gemini() {}";
    assert_eq!(found(harmless), 0);
}

#[test]
fn every_description_and_every_data_file_belongs_to_a_listed_host() {
    let listed: BTreeSet<_> = Host::ALL.map(|host| host.id().to_owned()).into();
    let has_description = |folder: &PathBuf| {
        fs::read_to_string(folder.join("mod.rs")).is_ok_and(|it| it.contains("const DESCRIPTION"))
    };
    let described = children(&top().join(HOSTS)).filter(has_description);
    let described = described.map(|it| it.file_name().unwrap().to_string_lossy().into_owned());
    assert_eq!(described.collect::<BTreeSet<_>>(), listed);
    let with_data = vetogate_effects::hosts::ALL.iter().map(|host| host.id.to_owned());
    assert_eq!(with_data.collect::<BTreeSet<_>>(), listed);
}
