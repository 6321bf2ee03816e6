//! The tasks of `deno.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::request::{TaskRequest, folder_of};
use super::template::with_arguments;
use super::walk::{Task, TaskStep, Tasks, walk};
use super::{document, npm};
use crate::analysis::Analysis;

struct DenoConfig {
    path: PathBuf,
    contents: Value,
}

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let call = (request.names.first()?.clone(), request.forwarded().to_vec());
    let config = request
        .task_file(analysis, &["deno.json", "deno.jsonc"])
        .and_then(|path| Some(DenoConfig { contents: document::read(analysis, &path)?, path }));
    match config.is_some_and(|config| walk(analysis, &config, [call], request.process)) {
        true => Some(()),
        false => npm::run(analysis, request),
    }
}

impl Tasks for DenoConfig {
    fn path(&self) -> &Path {
        &self.path
    }

    fn task(&self, _: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task> {
        let task = self.contents.get("tasks")?.get(name)?;
        let command = task.as_str().or_else(|| document::text(task, "command"));
        let needed = document::texts(task.get("dependencies")).map(TaskStep::task);
        let steps = needed.chain(command.map(|it| TaskStep::Shell(with_arguments(it, arguments))));
        Some(Task {
            folder: folder_of(&self.path).into(),
            steps: steps.collect(),
            ..Task::default()
        })
    }
}
