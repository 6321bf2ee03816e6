//! The scripts of `composer.json`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document;
use super::request::{TaskRequest, folder_of};
use super::template::with_arguments;
use super::walk::{Task, TaskStep, Tasks, walk};
use crate::analysis::Analysis;

struct ComposerFile {
    path: PathBuf,
    scripts: Value,
}

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let path = request.task_file(analysis, &["composer.json"])?;
    let scripts = document::read(analysis, &path)?.get_mut("scripts")?.take();
    let calls = request.names.iter().map(|name| (name.clone(), request.forwarded().to_vec()));
    walk(analysis, &ComposerFile { path, scripts }, calls, request.process).then_some(())
}

impl Tasks for ComposerFile {
    fn path(&self) -> &Path {
        &self.path
    }

    fn task(&self, _: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task> {
        let mut task = Task { folder: folder_of(&self.path).into(), ..Task::default() };
        for line in document::texts(Some(self.scripts.get(name)?)) {
            let bare = line.trim_start_matches('@');
            match line.split_once(' ').unwrap_or((line, "")) {
                ("@putenv", setting) => task
                    .variables
                    .extend(setting.split_once('=').map(|(name, it)| (name.into(), it.into()))),
                (first, _) if first.starts_with('@') && !matches!(first, "@php" | "@composer") => {
                    task.steps.push(TaskStep::task_line(bare));
                }
                _ => task.steps.push(TaskStep::Shell(with_arguments(bare, arguments))),
            }
        }
        Some(task)
    }
}
