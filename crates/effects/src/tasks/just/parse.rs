//! Reads a `justfile` into its recipes and values.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::paths::joined;
use crate::tasks::request::folder_of;
use crate::variables::is_secret_name;
use crate::word;

#[derive(Debug, Default)]
pub(super) struct Justfile {
    pub path: PathBuf,
    pub folder: PathBuf,
    pub default: Option<String>,
    pub recipes: BTreeMap<String, Recipe>,
    pub aliases: Values,
    pub modules: BTreeMap<String, PathBuf>,
    pub values: Values,
    pub exported: Vec<String>,
    pub has_positional_arguments: bool,
}

#[derive(Debug, Default)]
pub(super) struct Recipe {
    pub parameters: Vec<RecipeParameter>,
    /// What follows the colon.
    pub needs: String,
    /// Without its indentation.
    pub body: String,
    /// Its own folder. An empty one is the caller's.
    pub folder: Option<String>,
}

#[derive(Debug, Default)]
pub(super) struct RecipeParameter {
    pub name: String,
    pub default: String,
    pub is_variadic: bool,
    pub is_exported: bool,
}

impl Justfile {
    /// `given` are the values from the command line, which the file cannot change.
    pub fn read(analysis: &mut Analysis<'_>, path: PathBuf, given: Values) -> Self {
        let folder = folder_of(&path).to_owned();
        let mut file = Self { path: path.clone(), folder, values: given, ..Self::default() };
        analysis.in_project_file(|analysis| file.add(analysis, &path));
        file
    }

    fn add(&mut self, analysis: &mut Analysis<'_>, path: &Path) {
        let Some(text) = analysis.file_text(path) else { return };
        let is_indented = |line: &&str| line.is_empty() || line.starts_with([' ', '\t']);
        let beside = |file: &str| joined(&folder_of(path).to_string_lossy(), file);
        let (mut lines, mut folder) = (text.lines().peekable(), None);
        while let Some(line) = lines.next() {
            let indented: Vec<&str> = std::iter::from_fn(|| lines.next_if(is_indented)).collect();
            match tokens(line).as_slice() {
                ["[", "no-cd", ..] => folder = Some(String::new()),
                ["[", "working-directory", _, own, ..] => folder = unquoted(own).map(str::to_owned),
                ["set", "working-directory", ":=", own] => {
                    self.folder = beside(unquoted(own).unwrap_or_default());
                }
                ["set", "positional-arguments", ..] => self.has_positional_arguments = true,
                ["alias", alias, ":=", name] => {
                    self.aliases.insert((*alias).to_owned(), (*name).to_owned());
                }
                ["export", name, ":=", expression @ ..] => {
                    self.exported.push((*name).to_owned());
                    self.assign(analysis, name, expression);
                }
                [name, ":=", expression @ ..] => self.assign(analysis, name, expression),
                all if all.contains(&":") && all.first() != Some(&"[") => {
                    self.add_recipe(all, &indented, folder.take());
                }
                ["import", .., file] => {
                    let file = beside(unquoted(file).unwrap_or_default());
                    // An imported recipe is never the default.
                    let default = self.default.take();
                    analysis.unless_running(&file.to_string_lossy(), |it| self.add(it, &file));
                    self.default = default;
                }
                ["mod", "?", name, file @ ..] | ["mod", name, file @ ..] => {
                    let place = beside(file.first().and_then(|it| unquoted(it)).unwrap_or(name));
                    let inside = analysis.first_in(&place, &[&["mod.just"], &NAMES[..]].concat());
                    let file = if file.is_empty() { place.with_extension("just") } else { place };
                    self.modules.insert((*name).to_owned(), inside.unwrap_or(file));
                }
                _ => {}
            }
        }
    }

    fn assign(&mut self, analysis: &mut Analysis<'_>, name: &str, expression: &[&str]) {
        let value = self.value(expression, &Values::new()).filter(|_| !is_secret_name(name));
        let value = value.unwrap_or_else(word::unknown);
        if analysis.spend(value.len() / 64) {
            self.values.entry(name.to_owned()).or_insert(value);
        }
    }

    fn add_recipe(&mut self, header: &[&str], body: &[&str], folder: Option<String>) {
        let mut halves = header.strip_prefix(&["@"]).unwrap_or(header).splitn(2, |it| *it == ":");
        let Some([name, signature @ ..]) = halves.next() else { return };
        let mut lines = body.iter().skip_while(|line| line.trim().is_empty()).peekable();
        let indent = lines.peek().map_or(0, |line| line.len() - line.trim_start().len());
        let lines: Vec<&str> = lines.map(|line| line.get(indent..).unwrap_or_default()).collect();
        // Recipes for different systems share a name, and any of them may be the one that runs.
        let recipe = self.recipes.entry((*name).to_owned()).or_default();
        recipe.body += &(lines.join("\n") + "\n");
        recipe.needs = halves.next().unwrap_or_default().join(" ");
        (recipe.parameters, recipe.folder) = (parameters(signature), folder);
        self.default.get_or_insert_with(|| (*name).to_owned());
    }
}

fn parameters(signature: &[&str]) -> Vec<RecipeParameter> {
    let (mut all, mut next) = (Vec::<RecipeParameter>::new(), RecipeParameter::default());
    let mut tokens = signature.iter();
    while let Some(token) = tokens.next() {
        match (*token, all.last_mut()) {
            ("*" | "+", _) => next.is_variadic = true,
            ("$", _) => next.is_exported = true,
            ("=", Some(last)) => {
                tokens.next().unwrap_or(&"").to_string().clone_into(&mut last.default)
            }
            _ => {
                all.push(RecipeParameter { name: (*token).to_owned(), ..std::mem::take(&mut next) })
            }
        }
    }
    all
}

/// The names, quoted texts and signs of one line, up to a comment.
pub(super) fn tokens(line: &str) -> Vec<&str> {
    let is_name = |it: char| it.is_alphanumeric() || matches!(it, '_' | '-');
    let (mut tokens, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next().filter(|first| *first != '#') {
        let length = match first {
            '"' | '\'' | '`' => rest.match_indices(first).nth(1).map(|(end, _)| end + 1),
            _ if is_name(first) => rest.find(|it| !is_name(it)),
            _ if rest.starts_with(":=") || rest.starts_with("&&") => Some(2),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

pub(super) fn unquoted(token: &str) -> Option<&str> {
    token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
}

pub(super) const NAMES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

pub(super) type Values = BTreeMap<String, String>;
