//! The targets of a Makefile.

mod expand;
mod functions;
mod makefile;
mod parse;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::request::TaskRequest;
use super::walk::{Task, TaskStep, Tasks, walk};
use crate::analysis::Analysis;
use crate::variables::Value;
use crate::word;
use expand::Expansion;
use makefile::{MakeRule, Makefile};

/// The names of the variables that a command line has set, which hold in a nested `make` too.
const OVERRIDES: &str = "MAKEOVERRIDES";

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let TaskRequest { args, file, .. } = *request;
    let mut process = request.process.clone();
    let mut overridden = process.variables.text(OVERRIDES).unwrap_or_default().to_owned();
    let mut goals = Vec::new();
    for operand in request.names {
        match operand.split_once('=') {
            Some((name, value)) => {
                let name = name.trim_end_matches([':', '+', '?']);
                analysis.assign(&mut process.variables, name, Value::scalar(value), true);
                overridden = overridden + " " + name;
            }
            // The number in `-j 4`.
            None if operand.parse::<u32>().is_ok() => {}
            None => goals.push(operand.clone()),
        }
    }
    analysis.assign(&mut process.variables, OVERRIDES, Value::scalar(&*overridden), true);
    let path = match file {
        Some(file) => analysis.path(&process.cwd, file),
        None => {
            analysis.first_in(Path::new(&process.cwd), &["GNUmakefile", "Makefile", "makefile"])?
        }
    };
    let source = if file == Some("-") { process.stdin.clone() } else { analysis.contents(&path) };
    let text = analysis.stream_text(&source)?;
    let built_in = [
        ("MAKE", "make"),
        ("RM", "rm -f"),
        ("CURDIR", &process.cwd),
        ("MAKEFILE_LIST", &path.to_string_lossy()),
        ("MAKECMDGOALS", &goals.join(" ")),
    ]
    .map(|(name, value)| (name.to_owned(), value.to_owned()));
    let mut makefile = Makefile {
        path,
        process,
        variables: built_in.into(),
        overridden: overridden.split_whitespace().map(str::to_owned).collect(),
        exported: BTreeSet::new(),
        exports_all: false,
        is_incomplete: false,
        rules: BTreeMap::new(),
        patterns: BTreeMap::new(),
        recipes: Vec::new(),
        first_target: None,
        is_dry_run: args.has("--dry-run --question --touch"),
        always_makes: args.has("--always-make"),
    };
    analysis.in_project_file(|analysis| {
        args.values("--eval").chain([&*text]).for_each(|text| makefile.read(analysis, text));
        if goals.is_empty() {
            let named = makefile.variables.get(".DEFAULT_GOAL");
            let named = named.map(|goal| Expansion::new(&makefile, analysis).text(goal));
            goals.extend(named.or(makefile.first_target.clone()).map(|it| it.trim().to_owned()));
        }
    });
    let calls = goals.into_iter().map(|goal| (goal, Vec::new()));
    walk(analysis, &makefile, calls, &makefile.process).then_some(())
}

impl Makefile {
    /// The pattern rule that fits a target most closely, and the text that `%` stands for.
    fn pattern_for<'t>(&self, target: &'t str) -> Option<(&MakeRule, &'t str)> {
        let rules = self.patterns.iter();
        let fitting = rules.filter_map(|(it, rule)| Some((rule, words::stem(it, target)?)));
        fitting.min_by_key(|(_, stem)| stem.len())
    }

    fn has_recipe(&self, rule: &MakeRule) -> bool {
        rule.recipes.iter().filter_map(|it| self.recipes.get(*it)).any(|lines| !lines.is_empty())
    }

    fn commands(&self, rule: &MakeRule, expansion: &mut Expansion<'_, '_>) -> Vec<String> {
        let lines = rule.recipes.iter().filter_map(|place| self.recipes.get(*place)).flatten();
        let mut commands = Vec::new();
        for line in lines {
            for line in expansion.text(line).replace("\\\n", "").lines() {
                let command = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
                let always_runs = line.strip_suffix(command).is_some_and(|it| it.contains('+'));
                commands.extend((always_runs || !self.is_dry_run).then(|| command.to_owned()));
            }
        }
        if self.rules.contains_key(".ONESHELL") { vec![commands.join("\n")] } else { commands }
    }
}

impl Tasks for Makefile {
    fn path(&self) -> &Path {
        &self.path
    }

    fn task(&self, analysis: &mut Analysis<'_>, name: &str, _: &[String]) -> Option<Task> {
        let own = self.rules.get(name);
        let exists = !self.always_makes
            && !own.is_some_and(|rule| rule.is_phony)
            && analysis.entry(&Path::new(&self.process.cwd).join(name)).is_some();
        if exists && own.is_none_or(|rule| rule.prerequisites.is_empty()) {
            return None;
        }
        analysis.spend(self.patterns.len() / 8);
        let needs_pattern = !exists && !own.is_some_and(|rule| self.has_recipe(rule));
        let pattern = needs_pattern.then(|| self.pattern_for(name)).flatten();
        let (rule, stem) = pattern.or(own.map(|rule| (rule, "")))?;
        let listed = own.iter().flat_map(|rule| &rule.prerequisites).map(|it| it.to_string());
        // Only those with a rule of their own, since patterns could lead to each other for ever.
        let implied = pattern.iter().flat_map(|(rule, _)| &rule.prerequisites);
        let implied = implied.map(|it| it.replacen('%', stem, 1));
        let prerequisites: Vec<String> =
            implied.filter(|it| self.rules.contains_key(it)).chain(listed).collect();
        let mut expansion = Expansion::new(self, analysis);
        let first = prerequisites.first().cloned().unwrap_or_else(word::unknown);
        let automatic =
            [("@", name.into()), ("*", stem.into()), ("<", first), ("^", prerequisites.join(" "))];
        expansion.locals.extend(automatic.map(|(name, value)| (name.to_owned(), value)));
        for (name, value) in own.iter().flat_map(|rule| &rule.variables) {
            if !self.overridden.contains(name) {
                let value = expansion.text(value);
                expansion.locals.push((name.clone(), value));
            }
        }
        let commands = self.commands(rule, &mut expansion);
        let exported = self.exported.iter().filter(|_| !commands.is_empty());
        let variables = exported.map(|name| (name.clone(), expansion.variable(name))).collect();
        let needed = prerequisites.iter().map(|name| TaskStep::task(name));
        let steps = needed.chain(commands.into_iter().map(TaskStep::Shell)).collect();
        Some(Task { folder: PathBuf::new(), variables, steps })
    }
}
