//! The recipes of a `justfile`.

mod parse;

use std::path::Path;

use super::request::{TaskRequest, folder_of};
use super::template::{LONGEST_VALUE, fill};
use super::walk::{Task, TaskStep, Tasks, walk};
use crate::analysis::Analysis;
use crate::{shell, word};
use parse::{Justfile, NAMES, Recipe, Values, tokens};

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let TaskRequest { args, process, .. } = *request;
    let settings = request.names.iter().map_while(|word| word.split_once('='));
    let sets = args.words.windows(3).filter_map(|words| match words {
        [option, name, value] if option == "--set" => Some((name.as_str(), value.as_str())),
        _ => None,
    });
    let words = request.names.get(settings.clone().count()..)?;
    let given = settings.chain(sets).map(|(name, value)| (name.into(), value.into())).collect();
    let path = request.task_file(analysis, &NAMES)?;
    let mut file = Justfile::read(analysis, path, given);
    if let Some(folder) = args.value("--working-directory") {
        file.folder = analysis.path(&process.cwd, folder);
    }
    file.run(analysis, words, request)
}

impl Justfile {
    /// Each recipe takes as many of the words that follow it as it has parameters.
    fn run(
        &self,
        analysis: &mut Analysis<'_>,
        mut words: &[String],
        request: &TaskRequest<'_>,
    ) -> Option<()> {
        if words.is_empty() {
            walk(analysis, self, [(self.default.clone()?, Vec::new())], request.process);
        }
        while let Some((name, rest)) = words.split_first() {
            let (module, inner) = name.split_once("::").unwrap_or((name, ""));
            if let Some(path) = self.modules.get(module) {
                let inner = Some(inner.to_owned()).filter(|inner| !inner.is_empty());
                let words: Vec<String> = inner.into_iter().chain(rest.iter().cloned()).collect();
                let module = Self::read(analysis, path.clone(), Values::new());
                return analysis.deeper(|analysis| module.run(analysis, &words, request))?;
            }
            let parameters = &self.recipe(name)?.parameters;
            let takes_all = parameters.last().is_some_and(|last| last.is_variadic);
            let count = if takes_all { rest.len() } else { parameters.len().min(rest.len()) };
            let arguments;
            (arguments, words) = rest.split_at_checked(count)?;
            walk(analysis, self, [(name.clone(), arguments.to_vec())], request.process);
        }
        Some(())
    }

    fn recipe(&self, name: &str) -> Option<&Recipe> {
        self.recipes.get(self.aliases.get(name).map_or(name, String::as_str))
    }

    /// The value of an expression made of texts, names, `+` and `/`.
    fn value(&self, expression: &[&str], parameters: &Values) -> Option<String> {
        let mut text = String::new();
        let mut rest = expression;
        while !rest.is_empty() && text.len() < LONGEST_VALUE {
            let (piece, after) = match rest {
                ["justfile_directory" | "justfile_dir", "(", ")", after @ ..] => {
                    (folder_of(&self.path).to_str()?, after)
                }
                ["env" | "env_var_or_default", "(", _, ",", default, ")", after @ ..] => {
                    (parse::unquoted(default)?, after)
                }
                ["+", after @ ..] => ("", after),
                ["/", after @ ..] => ("/", after),
                [token, after @ ..] => {
                    let named = || parameters.get(*token).or_else(|| self.values.get(*token));
                    (parse::unquoted(token).or_else(|| named().map(String::as_str))?, after)
                }
                [] => break,
            };
            text += piece;
            rest = after;
        }
        rest.is_empty().then_some(text)
    }

    fn parameters(&self, recipe: &Recipe, arguments: &[String]) -> Values {
        let mut values = Values::new();
        for (place, parameter) in recipe.parameters.iter().enumerate() {
            let value = match arguments.get(place..).unwrap_or_default() {
                [] => self.value(&tokens(&parameter.default), &values),
                all if parameter.is_variadic => Some(all.join(" ")),
                [first, ..] => Some(first.clone()),
            };
            values.insert(parameter.name.clone(), value.unwrap_or_else(word::unknown));
        }
        values
    }

    /// The recipes that run before this one, and those after its `&&`.
    fn dependencies(&self, recipe: &Recipe, parameters: &Values) -> [Vec<TaskStep>; 2] {
        let (before, after) = recipe.needs.split_once("&&").unwrap_or((&recipe.needs, ""));
        [before, after].map(|list| {
            let (mut tokens, mut steps) = (tokens(list).into_iter(), Vec::new());
            while let Some(token) = tokens.next() {
                if token != "(" {
                    steps.push(TaskStep::task(token));
                } else if let Some(name) = tokens.next() {
                    let arguments = tokens.by_ref().take_while(|token| *token != ")");
                    let value = |it| self.value(&[it], parameters).unwrap_or_else(word::unknown);
                    steps.push(TaskStep::Task((name.to_owned(), arguments.map(value).collect())));
                }
            }
            steps
        })
    }
}

impl Tasks for Justfile {
    fn path(&self) -> &Path {
        &self.path
    }

    fn task(&self, _: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task> {
        let recipe = self.recipe(name)?;
        let parameters = self.parameters(recipe, arguments);
        let body = fill(&recipe.body, |it| self.value(&tokens(it), &parameters));
        let [mut steps, after] = self.dependencies(recipe, &parameters);
        if body.starts_with("#!") {
            steps.push(TaskStep::Script(body, arguments.to_vec()));
        } else {
            let positional: Vec<String> = arguments.iter().map(|it| shell::quote(it)).collect();
            let prefix = match self.has_positional_arguments {
                true => format!("set -- {}; ", positional.join(" ")),
                false => String::new(),
            };
            let joined = body.replace("\\\n", "");
            let lines = joined.lines().map(|line| line.trim_start_matches(['@', '-', ' ', '\t']));
            steps.extend(lines.map(|line| TaskStep::Shell(format!("{prefix}{line}"))));
        }
        steps.extend(after);
        let own = recipe.parameters.iter().filter(|it| it.is_exported).map(|it| &it.name);
        let value = |name: &String| parameters.get(name).or_else(|| self.values.get(name)).cloned();
        let exported = self.exported.iter().chain(own);
        Some(Task {
            folder: match recipe.folder.as_deref() {
                Some("") => ".".into(),
                own => self.folder.join(own.unwrap_or_default()),
            },
            variables: exported.filter_map(|name| Some((name.clone(), value(name)?))).collect(),
            steps,
        })
    }
}
