//! The tasks of Poe the Poet, in `pyproject.toml`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document;
use super::request::{TaskRequest, folder_of};
use super::template::with_arguments;
use super::walk::{Task, TaskStep, Tasks, walk};
use crate::analysis::Analysis;

struct PoeConfig {
    path: PathBuf,
    poe: Value,
}

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let call = (request.names.first()?.clone(), request.forwarded().to_vec());
    let path = request.task_file(analysis, &["pyproject.toml", "poe_tasks.toml"])?;
    let contents = document::read(analysis, &path)?;
    let poe = contents.pointer("/tool/poe").unwrap_or(&contents).clone();
    walk(analysis, &PoeConfig { path, poe }, [call], request.process).then_some(())
}

impl Tasks for PoeConfig {
    fn path(&self) -> &Path {
        &self.path
    }

    fn task(&self, _: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task> {
        let task = self.poe.get("tasks")?.get(name)?;
        let mut steps: Vec<TaskStep> =
            document::texts(task.get("deps")).map(TaskStep::task_line).collect();
        add_steps(task, "cmd", arguments, &mut steps);
        let tables = [self.poe.get("env"), task.get("env")];
        Some(Task {
            folder: folder_of(&self.path).join(document::text(task, "cwd").unwrap_or_default()),
            variables: tables.into_iter().flat_map(document::variables).collect(),
            steps,
        })
    }
}

/// `kind` is what a bare text is: a command on its own, and another task's name in a list.
fn add_steps(task: &Value, kind: &str, arguments: &[String], steps: &mut Vec<TaskStep>) {
    match (task, kind) {
        (Value::String(line), "ref") => steps.push(TaskStep::task_line(line)),
        (Value::String(script), "shell") => steps.push(TaskStep::Shell(script.clone())),
        (Value::String(command), "cmd") => {
            steps.push(TaskStep::Shell(with_arguments(&command.replace('\n', " "), arguments)));
        }
        (Value::Array(items), _) => items.iter().for_each(|it| add_steps(it, "ref", &[], steps)),
        (Value::Object(table), _) => {
            let item_kind = document::text(task, "default_item_type").unwrap_or("ref");
            for (key, value) in table {
                match key.as_str() {
                    "sequence" | "parallel" | "switch" => document::items(Some(value))
                        .iter()
                        .for_each(|item| add_steps(item, item_kind, &[], steps)),
                    "cmd" | "shell" | "ref" => add_steps(value, key, arguments, steps),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}
