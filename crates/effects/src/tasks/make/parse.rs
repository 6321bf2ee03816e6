//! Reads a Makefile's lines into variables and rules.

use std::rc::Rc;

use super::expand::{Expansion, split_outside_references};
use super::makefile::{MakeRule, Makefile};
use crate::analysis::Analysis;
use crate::variables::is_secret_name;
use crate::word;

/// One open `ifeq` or the like. `None` is a condition that cannot be told.
#[derive(Debug, Clone, Copy)]
struct Conditional {
    /// Whether the lines of its present branch count, given the conditionals around it.
    applies: Option<bool>,
    /// Whether a later branch still can.
    remains: Option<bool>,
}

fn both(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    if one == Some(false) || other == Some(false) { Some(false) } else { one.and(other) }
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim())
}

impl Makefile {
    pub(super) fn read(&mut self, analysis: &mut Analysis<'_>, text: &str) {
        let text = text.replace("\r\n", "\n").replace("\\\n\t", " ").replace("\\\n", " ");
        let (mut open, mut recipe) = (Vec::<Conditional>::new(), None::<usize>);
        let mut lines = text.lines();
        while let Some(line) = lines.next().filter(|_| !analysis.has_given_up()) {
            let applies = open.last().map_or(Some(true), |innermost| innermost.applies);
            if let Some(command) = line.strip_prefix('\t')
                && let Some(commands) = recipe.and_then(|place| self.recipes.get_mut(place))
            {
                commands.extend((applies != Some(false)).then(|| command.to_owned()));
                continue;
            }
            let line = split_outside_references(line, "#").map_or(line, |(code, ..)| code).trim();
            match first_word(line) {
                ("", "") => {}
                ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => {
                    open.push(self.branch(analysis, line, applies));
                }
                ("else", condition) => {
                    let remains = open.pop().and_then(|last| last.remains);
                    open.push(self.branch(analysis, condition, remains));
                }
                ("endif", _) => drop(open.pop()),
                ("define", name) => {
                    let body = lines.by_ref().take_while(|line| first_word(line).0 != "endef");
                    let body = body.collect::<Vec<_>>().join("\n");
                    self.assign(analysis, name.trim_end_matches(['=', ':', ' ']), &body, applies);
                }
                _ if applies == Some(false) => {}
                ("include" | "-include" | "sinclude", files) => self.include(analysis, files),
                _ => recipe = self.statement(analysis, line, applies),
            }
        }
    }

    /// The branch under a condition, where `reached` says whether it is tested at all.
    fn branch(
        &self,
        analysis: &mut Analysis<'_>,
        line: &str,
        reached: Option<bool>,
    ) -> Conditional {
        let holds = match reached {
            Some(false) => Some(false),
            _ => Expansion::new(self, analysis).condition(first_word(line)),
        };
        Conditional { applies: both(reached, holds), remains: both(reached, holds.map(|it| !it)) }
    }

    fn include(&mut self, analysis: &mut Analysis<'_>, files: &str) {
        for file in Expansion::new(self, analysis).text(files).split_whitespace() {
            for path in analysis.make_glob(&self.process.cwd, file) {
                // The values in a file of secrets must not become words, which messages show.
                let is_plain = !word::base_name(file).contains("env");
                match is_plain.then(|| analysis.file_text(&path)).flatten() {
                    Some(text) => {
                        analysis.unless_running(&path.to_string_lossy(), |it| self.read(it, &text));
                    }
                    None => self.is_incomplete = true,
                }
            }
        }
    }

    /// Reads an assignment or a rule. For a rule, gives the place of its recipe.
    fn statement(
        &mut self,
        analysis: &mut Analysis<'_>,
        line: &str,
        applies: Option<bool>,
    ) -> Option<usize> {
        let Some((left, sign, right)) = split_outside_references(line, ":=") else {
            match first_word(line) {
                ("export", "") => self.exports_all = true,
                ("export", names) => self.exported.extend(names.split_whitespace().map(Into::into)),
                _ => drop(Expansion::new(self, analysis).text(line)),
            }
            self.is_incomplete |= line.contains("$(eval");
            return None;
        };
        let right = right.trim_start_matches(':');
        match (sign, right.strip_prefix('=')) {
            ('=', _) => self.assign(analysis, left, right.trim_start(), applies),
            (_, Some(value)) => {
                self.assign(analysis, &format!("{left}:"), value.trim_start(), applies)
            }
            _ => return self.rule(analysis, left, right),
        }
        None
    }

    /// `left` is all before the `=`: `export NAME ?`.
    fn assign(
        &mut self,
        analysis: &mut Analysis<'_>,
        left: &str,
        text: &str,
        applies: Option<bool>,
    ) {
        let (declared, operator) = left.split_at(left.trim_end_matches([':', '+', '?', '!']).len());
        let declared = Expansion::new(self, analysis).text(declared);
        let Some(name) = declared.split_whitespace().last().map(str::to_owned) else { return };
        if self.exports_all || declared.starts_with("export ") {
            self.exported.insert(name.clone());
        }
        if declared.starts_with("override ") {
            self.overridden.remove(&name);
        }
        let mut expansion = Expansion::new(self, analysis);
        let value = match operator {
            _ if applies == Some(false) => return,
            "?" if expansion.is_set(&name) => return,
            ":" => expansion.text(text).replace('$', "$$"),
            "!" => expansion.text(&format!("$(shell {text})")).replace('$', "$$"),
            "+" => {
                self.variables.remove(&name).map_or_else(|| text.to_owned(), |it| it + " " + text)
            }
            _ => text.to_owned(),
        };
        let is_known = applies.is_some() && !is_secret_name(&name);
        self.variables.insert(name, if is_known { value } else { word::unknown() });
    }

    fn rule(&mut self, analysis: &mut Analysis<'_>, left: &str, right: &str) -> Option<usize> {
        let targets = Expansion::new(self, analysis).text(left);
        let targets: Vec<&str> = targets.split_whitespace().filter(|it| *it != "&").collect();
        let (needed, command) = match split_outside_references(right, ";=") {
            Some((name, '=', value)) => {
                let name = name.trim_end_matches([':', '?', '+']).split_whitespace().last()?;
                for target in targets.iter().take_while(|_| analysis.spend(1 + value.len() / 64)) {
                    self.rule_of(target).variables.push((name.into(), value.trim().into()));
                }
                return None;
            }
            Some((needed, _, command)) => (needed, Some(command.to_owned())),
            None => (right, None),
        };
        let needed = Expansion::new(self, analysis).text(needed);
        let needed: Vec<Rc<str>> =
            needed.split_whitespace().filter(|it| *it != "|").map(Rc::from).collect();
        if targets == [".PHONY"] {
            needed.iter().for_each(|target| self.rule_of(target).is_phony = true);
            return None;
        }
        let place = self.recipes.len();
        self.recipes.push(Vec::from_iter(command));
        for target in targets.iter().take_while(|_| analysis.spend(1 + needed.len() / 8)) {
            let rule = self.rule_of(target);
            rule.prerequisites.extend(needed.iter().cloned());
            rule.recipes.push(place);
            if !target.contains('%') && (!target.starts_with('.') || target.contains('/')) {
                self.first_target.get_or_insert_with(|| (*target).to_owned());
            }
        }
        Some(place)
    }

    fn rule_of(&mut self, target: &str) -> &mut MakeRule {
        let rules = if target.contains('%') { &mut self.patterns } else { &mut self.rules };
        rules.entry(target.to_owned()).or_default()
    }
}
