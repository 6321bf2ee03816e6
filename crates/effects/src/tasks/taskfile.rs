//! The tasks of a `Taskfile.yml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document;
use super::request::{TaskRequest, folder_of};
use super::template::{fill, with_arguments};
use super::walk::{Task, TaskStep, Tasks, walk};
use crate::analysis::{Analysis, Process};
use crate::paths::joined;

const NAMES: [&str; 6] = [
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
    "Taskfile.dist.yml",
    "Taskfile.dist.yaml",
];

struct Taskfile<'t> {
    path: PathBuf,
    contents: Value,
    /// Where its tasks run, unless they say otherwise.
    folder: PathBuf,
    /// Variables from the command line.
    given: &'t BTreeMap<String, String>,
    process: &'t Process,
}

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let (operands, after_dashes) = request.args.split_at_dashes();
    let (settings, mut names): (Vec<_>, Vec<_>) =
        operands.into_iter().partition(|it| it.contains('='));
    let mut given: BTreeMap<_, _> = settings.into_iter().filter_map(setting).collect();
    given.insert("CLI_ARGS".to_owned(), with_arguments("", after_dashes.unwrap_or_default()));
    if names.is_empty() {
        names.push("default");
    }
    let path = request.task_file(analysis, &NAMES)?;
    let (contents, folder) = (document::read(analysis, &path)?, folder_of(&path).to_owned());
    let file = Taskfile { path, contents, folder, given: &given, process: request.process };
    let calls = names.into_iter().map(|name| (name.to_owned(), Vec::new()));
    walk(analysis, &file, calls, request.process).then_some(())
}

fn setting(word: &str) -> Option<(String, String)> {
    word.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()))
}

fn filled(template: &str, variables: &BTreeMap<String, String>) -> String {
    fill(template, |expression| {
        let (name, default) = expression.split_once("| default ").unwrap_or((expression, ""));
        let default = default.trim().strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        variables.get(name.trim().strip_prefix('.')?).cloned().or(default.map(str::to_owned))
    })
}

impl Taskfile<'_> {
    /// Follows `namespace:task` into the file that is included under that name.
    fn included(
        &self,
        analysis: &mut Analysis<'_>,
        name: &str,
        arguments: &[String],
    ) -> Option<Task> {
        let (namespace, name) = name.split_once(':').unwrap_or((name, "default"));
        let include = self.contents.get("includes")?.get(namespace)?;
        let beside = |word| joined(&folder_of(&self.path).to_string_lossy(), word);
        let path = beside(include.as_str().or_else(|| document::text(include, "taskfile"))?);
        let path = analysis.first_in(&path, &NAMES).unwrap_or(path);
        let folder = document::text(include, "dir").map_or_else(|| self.folder.clone(), beside);
        let file = Taskfile { contents: document::read(analysis, &path)?, path, folder, ..*self };
        let call = (name.to_owned(), arguments.to_vec());
        analysis.deeper(|analysis| walk(analysis, &file, [call], self.process));
        Some(Task::default())
    }

    fn variables(&self, task: &Value, arguments: &[String]) -> BTreeMap<String, String> {
        let mut variables = self.given.clone();
        for name in ["ROOT_DIR", "TASKFILE_DIR"] {
            variables.insert(name.to_owned(), folder_of(&self.path).to_string_lossy().into());
        }
        let global = document::variables(self.contents.get("vars"));
        let global = global.filter(|(name, _)| !self.given.contains_key(name));
        let passed = arguments.iter().filter_map(|word| setting(word));
        for (name, template) in global.chain(passed).chain(document::variables(task.get("vars"))) {
            variables.insert(name, filled(&template, &variables));
        }
        variables
    }
}

impl Tasks for Taskfile<'_> {
    fn path(&self) -> &Path {
        &self.path
    }

    /// `arguments` are the `NAME=value` settings that a calling task passes.
    fn task(&self, analysis: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task> {
        let tasks = self.contents.get("tasks");
        let has_alias = |task: &&Value| document::texts(task.get("aliases")).any(|it| it == name);
        let by_alias = || document::entries(tasks).map(|(_, task)| task).find(has_alias);
        let Some(task) = tasks.and_then(|tasks| tasks.get(name)).or_else(by_alias) else {
            return self.included(analysis, name, arguments);
        };
        let variables = self.variables(task, arguments);
        analysis.spend(variables.values().map(|value| 1 + value.len() / 64).sum());
        let text = |template: &str| filled(template, &variables);
        let call = |item: &Value| {
            let passed = document::variables(item.get("vars"));
            let passed = passed.map(|(name, value)| format!("{name}={}", text(&value)));
            let name = item.as_str().or_else(|| document::text(item, "task"))?;
            Some(TaskStep::Task((text(name), passed.collect())))
        };
        let command = |item: &Value| {
            let item = item.get("defer").unwrap_or(item);
            let line = item.as_str().or_else(|| document::text(item, "cmd"));
            line.map(|line| TaskStep::Shell(text(line))).or_else(|| call(item))
        };
        let needed = document::items(task.get("deps")).iter().filter_map(call);
        let commands = document::items(task.get("cmds").or(Some(task))).iter().filter_map(command);
        let environment = [self.contents.get("env"), task.get("env")];
        let environment = environment.into_iter().flat_map(document::variables);
        Some(Task {
            folder: self.folder.join(text(document::text(task, "dir").unwrap_or_default())),
            variables: environment.map(|(name, value)| (name, text(&value))).collect(),
            steps: needed.chain(commands).collect(),
        })
    }
}
