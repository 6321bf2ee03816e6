//! The scripts of Python's project managers: PDM, Hatch, Rye, Pixi and Pipenv.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document;
use super::request::{TaskRequest, folder_of};
use super::template::with_arguments;
use super::walk::{Task, TaskStep, Tasks, walk};
use crate::analysis::Analysis;

struct Scripts {
    path: PathBuf,
    table: Value,
}

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let (manager, name) = (request.args.name, request.names.first()?.as_str());
    let (environment, name) =
        name.split_once(':').filter(|_| manager == "hatch").unwrap_or(("default", name));
    let (files, pointer): (&[&str], _) = match manager {
        "hatch" => (&["hatch.toml", "pyproject.toml"], format!("/envs/{environment}/scripts")),
        "pixi" => (&["pixi.toml", "pyproject.toml"], "/tasks".to_owned()),
        "pipenv" => (&["Pipfile"], "/scripts".to_owned()),
        "pdm" | "rye" => (&["pyproject.toml"], "/scripts".to_owned()),
        _ => return None,
    };
    let path = request.task_file(analysis, files)?;
    let contents = document::read(analysis, &path)?;
    let own = contents.get("tool").and_then(|tools| tools.get(manager)).unwrap_or(&contents);
    let scripts = Scripts { table: own.pointer(&pointer)?.clone(), path };
    let call = (name.to_owned(), request.forwarded().to_vec());
    walk(analysis, &scripts, [call], request.process).then_some(())
}

impl Tasks for Scripts {
    fn path(&self) -> &Path {
        &self.path
    }

    fn task(&self, _: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task> {
        let script = self.table.get(name)?;
        let command = match script.get("cmd") {
            Some(words @ Value::Array(_)) => {
                let words: Vec<_> = document::texts(Some(words)).map(str::to_owned).collect();
                Some(with_arguments("", &words))
            }
            line => line.and_then(Value::as_str).map(str::to_owned),
        };
        let lists = ["depends-on", "composite", "chain", "shell"].map(|key| script.get(key));
        let lines = lists.into_iter().chain([Some(script)]).flat_map(document::texts);
        let step = |line: &str| {
            // In Hatch, a dash before a command ignores its failure.
            let line = line.trim_start_matches("- ");
            match line.split_whitespace().next() {
                Some(first) if first != name && self.table.get(first).is_some() => {
                    TaskStep::task_line(line)
                }
                _ => TaskStep::Shell(with_arguments(&line.replace("{args}", ""), arguments)),
            }
        };
        Some(Task {
            folder: folder_of(&self.path).into(),
            variables: document::variables(script.get("env")).collect(),
            steps: lines.chain(command.as_deref()).map(step).collect(),
        })
    }
}
