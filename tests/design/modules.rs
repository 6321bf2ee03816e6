//! Reads a crate's source into its modules, each with the names that it defines and uses.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::Visit;
use syn::{Item, ItemUse, UseTree, Visibility};

/// The segments of a path. A module's own path starts below the crate's root.
pub type Segments = Vec<String>;

#[derive(Default)]
pub struct Module {
    pub defined: BTreeSet<String>,
    /// Each name that a `use` brings in, with its path as written.
    pub imports: Vec<(String, Segments)>,
    pub globs: Vec<Segments>,
    /// The paths in its code and in its private imports. A mere re-export is not among them.
    pub uses: BTreeSet<Segments>,
    /// The words in its calls of macros that make items, where a word may stand for a module.
    pub macro_words: BTreeSet<String>,
}

/// The shipped modules of one crate. Code under `#[cfg(test)]` is left out.
#[derive(Default)]
pub struct Crate(pub BTreeMap<Segments, Module>);

impl Crate {
    /// `root` is its `lib.rs` or `main.rs`.
    pub fn read(root: &Path) -> Self {
        let mut found = Self::default();
        found.add(Vec::new(), &items_in(root), root.parent().unwrap());
        found
    }

    /// A crate whose modules are all inline.
    pub fn parse(source: &str) -> Self {
        let mut found = Self::default();
        found.add(Vec::new(), &syn::parse_file(source).unwrap().items, Path::new(""));
        found
    }

    /// `folder` holds the files of its children.
    fn add(&mut self, path: Segments, items: &[Item], folder: &Path) {
        let mut module = Module::default();
        for item in items.iter().filter(|item| !is_for_tests(item)) {
            let Item::Mod(child) = item else {
                module.add(item);
                continue;
            };
            let name = name_of(&child.ident);
            let (inner, file) = (folder.join(&name), folder.join(format!("{name}.rs")));
            let items = match &child.content {
                Some((_, items)) => items.clone(),
                None => items_in(&if file.exists() { file } else { inner.join("mod.rs") }),
            };
            self.add([path.clone(), vec![name]].concat(), &items, &inner);
        }
        self.0.insert(path, module);
    }
}

pub fn items_in(file: &Path) -> Vec<Item> {
    let source = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    syn::parse_file(&source).unwrap_or_else(|error| panic!("{file:?}: {error}")).items
}

pub fn is_for_tests(item: &Item) -> bool {
    let tokens = item.to_token_stream().into_iter().map(|token| token.to_string());
    let mut attributes = tokens.take_while(|token| token == "#" || token.starts_with('['));
    attributes.any(|attribute| attribute.replace(' ', "") == "[cfg(test)]")
}

fn name_of(ident: &syn::Ident) -> String {
    ident.to_string().trim_start_matches("r#").to_owned()
}

impl Module {
    fn add(&mut self, item: &Item) {
        self.visit_item(item);
        let name = match item {
            Item::Use(_) => return,
            Item::Const(it) => Some(&it.ident),
            Item::Enum(it) => Some(&it.ident),
            Item::Fn(it) => Some(&it.sig.ident),
            Item::Static(it) => Some(&it.ident),
            Item::Struct(it) => Some(&it.ident),
            Item::Trait(it) => Some(&it.ident),
            Item::Type(it) => Some(&it.ident),
            Item::Macro(it) => {
                if it.ident.is_none() {
                    self.macro_words.extend(paths_in(it.mac.tokens.clone()).concat());
                }
                it.ident.as_ref()
            }
            _ => None,
        };
        self.defined.extend(name.map(name_of));
        self.uses.extend(paths_in(item.to_token_stream()));
    }

    fn import(&mut self, tree: &UseTree, mut path: Segments, is_private: bool) {
        let (name, alias) = match tree {
            UseTree::Path(it) => {
                path.push(name_of(&it.ident));
                return self.import(&it.tree, path, is_private);
            }
            UseTree::Group(it) => {
                return it.items.iter().for_each(|it| self.import(it, path.clone(), is_private));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(it) => (name_of(&it.ident), None),
            UseTree::Rename(it) => (name_of(&it.ident), Some(name_of(&it.rename))),
        };
        path.extend((name != "self").then_some(name));
        // A trait is used without being named again.
        self.uses.extend(is_private.then(|| path.clone()));
        self.imports.push((alias.unwrap_or_else(|| path.last().unwrap().clone()), path));
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(&item.tree, Vec::new(), matches!(item.vis, Visibility::Inherited));
    }
}

/// Every `a::b::c` and every lone name, in macros too, but no field and no method.
fn paths_in(tokens: TokenStream) -> Vec<Segments> {
    let tokens = Vec::from_iter(tokens);
    let is_mark = |at: usize, mark: char, spacing: Spacing| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == mark && it.spacing() == spacing);
    let is_word =
        |at: usize, word: &str| matches!(tokens.get(at), Some(TokenTree::Ident(it)) if it == word);
    let (mut paths, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        match token {
            TokenTree::Group(group) => paths.extend(paths_in(group.stream())),
            TokenTree::Ident(first) => {
                let (before, earlier) = (at.wrapping_sub(1), at.wrapping_sub(2));
                let is_member = is_word(before, "fn")
                    || (is_mark(before, '.', Spacing::Alone)
                        && !is_mark(earlier, '.', Spacing::Joint))
                    || is_mark(at + 1, ':', Spacing::Alone);
                let mut path = vec![name_of(first)];
                while is_mark(at + 1, ':', Spacing::Joint)
                    && let Some(TokenTree::Ident(next)) = tokens.get(at + 3)
                {
                    path.push(name_of(next));
                    at += 3;
                }
                paths.extend((!is_member).then_some(path));
            }
            _ => {}
        }
        at += 1;
    }
    paths
}
