//! Expands `$(NAME)` in a Makefile.

use super::makefile::Makefile;
use super::words::substituted;
use crate::analysis::Analysis;
use crate::variables::is_secret_name;
use crate::word;

/// Variables that `make` sets itself, to values that say nothing about what a recipe does.
const PREDEFINED: [&str; 9] = ["CC", "CXX", "CPP", "AR", "AS", "LD", "SHELL", "MAKEFLAGS", "?"];
/// References deeper than this refer to themselves, which `make` refuses too.
const DEEPEST: usize = 32;

pub(super) struct Expansion<'e, 'a> {
    pub makefile: &'e Makefile,
    pub analysis: &'e mut Analysis<'a>,
    /// Values of the target, `$(call)` or `$(foreach)` at hand. The last of a name counts.
    pub locals: Vec<(String, String)>,
    depth: usize,
}

impl<'e, 'a> Expansion<'e, 'a> {
    pub fn new(makefile: &'e Makefile, analysis: &'e mut Analysis<'a>) -> Self {
        Self { makefile, analysis, locals: Vec::new(), depth: 0 }
    }

    pub fn text(&mut self, template: &str) -> String {
        let (mut text, mut rest) = (String::new(), template);
        while let Some((before, after)) = rest.split_once('$') {
            text += before;
            let inside = after.strip_prefix(['(', '{']);
            let (reference, after) = match inside {
                Some(inside) => split_outside_references(inside, ")}")
                    .map_or((inside, ""), |(reference, _, after)| (reference, after)),
                None => after.split_at(after.ceil_char_boundary(1)),
            };
            rest = after;
            if reference == "$" {
                text.push('$');
            } else if self.depth < DEEPEST && self.analysis.spend(1 + reference.len() / 64) {
                self.depth += 1;
                let value = self.reference(reference);
                self.depth -= 1;
                self.analysis.spend(value.len() / 64);
                text += &value;
            } else {
                text.push(word::UNKNOWN);
            }
        }
        text + rest
    }

    fn reference(&mut self, reference: &str) -> String {
        match split_outside_references(reference, " \t:") {
            Some((name, ':', change)) => {
                let (name, change) = (self.text(name), self.text(change));
                let (from, to) = change.split_once('=').unwrap_or_default();
                let any = if from.contains('%') { "" } else { "%" };
                let words = self.variable(&name);
                substituted(&format!("{any}{from}"), &format!("{any}{to}"), &words)
            }
            Some((name, _, arguments)) => {
                self.function(name, arguments.trim_start()).unwrap_or_else(word::unknown)
            }
            None => {
                let name = self.text(reference);
                self.variable(&name)
            }
        }
    }

    pub fn variable(&mut self, name: &str) -> String {
        let Makefile { variables, overridden, process, is_incomplete, .. } = self.makefile;
        if let Some((_, value)) = self.locals.iter().rev().find(|(local, _)| local == name) {
            return value.clone();
        }
        if let Some(template) = variables.get(name).filter(|_| !overridden.contains(name)) {
            return self.text(template);
        }
        match name {
            _ if let Some(value) = process.variables.text(name) => value.to_owned(),
            "HOME" => self.analysis.facts.home().to_string_lossy().into_owned(),
            "PWD" => process.cwd.clone(),
            _ if *is_incomplete
                || !word::is_known(name)
                || name.starts_with(['@', '<'])
                || is_secret_name(name)
                || PREDEFINED.contains(&name)
                || self.is_set(name) =>
            {
                word::unknown()
            }
            _ => String::new(),
        }
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.makefile.variables.contains_key(name)
            || self.analysis.variable(name, &self.makefile.process).is_some()
    }

    /// Whether a directive's condition holds, if that can be told. A plain `else` has none.
    pub fn condition(&mut self, (directive, test): (&str, &str)) -> Option<bool> {
        let (one, other) = match directive {
            "ifdef" | "ifndef" => (self.text(&format!("$({test})")), String::new()),
            "ifeq" | "ifneq" => {
                let (one, _, other) = match test.strip_prefix('(') {
                    Some(pair) => split_outside_references(pair.strip_suffix(')')?, ",")?,
                    None => split_outside_references(test, " ")?,
                };
                (self.text(one), self.text(other))
            }
            _ => return Some(true),
        };
        let plain = |text: &str| text.trim().trim_matches(['"', '\'']).to_owned();
        (word::is_known(&one) && word::is_known(&other))
            .then(|| (plain(&one) == plain(&other)) == matches!(directive, "ifeq" | "ifndef"))
    }
}

/// Splits at the first of these signs that is neither inside brackets nor after a backslash.
pub(super) fn split_outside_references<'t>(
    text: &'t str,
    signs: &str,
) -> Option<(&'t str, char, &'t str)> {
    let (mut depth, mut previous) = (0_usize, ' ');
    for (place, character) in text.char_indices() {
        match character {
            _ if depth == 0
                && signs.contains(character)
                && (previous, character) != ('\\', '#') =>
            {
                return Some((text.get(..place)?, character, text.get(place + 1..)?));
            }
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = character;
    }
    None
}
