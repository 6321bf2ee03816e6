//! The walk that all runners share: from a task, through those that it needs, to commands.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::analysis::{Analysis, Process};
use crate::paths::joined;
use crate::planned::Planned;
use crate::stream::Stream;
use crate::variables::Value;
use crate::word;

/// A task's name and the words that it is given.
pub(super) type TaskCall = (String, Vec<String>);

/// A task file that has been read.
pub(super) trait Tasks {
    fn path(&self) -> &Path;

    /// What the task of this name does. `None` if there is none.
    fn task(&self, analysis: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task>;
}

#[derive(Debug, Default)]
pub(super) struct Task {
    /// Where its commands run.
    pub folder: PathBuf,
    pub variables: Vec<(String, String)>,
    pub steps: Vec<TaskStep>,
}

#[derive(Debug)]
pub(super) enum TaskStep {
    Task(TaskCall),
    Shell(String),
    /// Text that starts with a `#!` line, and its arguments.
    Script(String, Vec<String>),
}

impl TaskStep {
    pub fn task(name: &str) -> Self {
        Self::Task((name.to_owned(), Vec::new()))
    }

    /// A task's name and arguments in one text.
    pub fn task_line(line: &str) -> Self {
        let mut words = line.split_whitespace().map(str::to_owned);
        Self::Task((words.next().unwrap_or_default(), words.collect()))
    }
}

/// Follows these tasks. Says whether the file has any of them.
pub(super) fn walk(
    analysis: &mut Analysis<'_>,
    tasks: &dyn Tasks,
    calls: impl IntoIterator<Item = TaskCall>,
    process: &Process,
) -> bool {
    let mut walk = Walk { tasks, process, done: BTreeSet::new() };
    analysis.in_project_file(|analysis| {
        calls.into_iter().fold(false, |found, call| walk.call(analysis, call) | found)
    })
}

struct Walk<'w> {
    tasks: &'w dyn Tasks,
    process: &'w Process,
    /// A task that several others need is read once.
    done: BTreeSet<TaskCall>,
}

impl Walk<'_> {
    fn call(&mut self, analysis: &mut Analysis<'_>, call: TaskCall) -> bool {
        if !analysis.spend(1) || !self.done.insert(call.clone()) {
            return false;
        }
        let (name, arguments) = call;
        let Some(task) = self.tasks.task(analysis, &name, &arguments) else { return false };
        let file = self.tasks.path().to_string_lossy();
        analysis.unless_running(&format!("{file}#{name}"), |analysis| self.steps(analysis, task));
        true
    }

    fn steps(&mut self, analysis: &mut Analysis<'_>, task: Task) {
        let cwd = joined(&self.process.cwd, &task.folder.to_string_lossy());
        let mut process = Process { cwd: cwd.to_string_lossy().into(), ..self.process.clone() };
        for (name, value) in task.variables {
            analysis.assign(&mut process.variables, &name, Value::scalar(value), true);
        }
        for step in task.steps {
            match step {
                TaskStep::Task(call) => {
                    analysis.via(&word::label(&call.0), |analysis| self.call(analysis, call));
                }
                TaskStep::Shell(text) => drop(analysis.shell(&text, &process, &[])),
                TaskStep::Script(text, arguments) => {
                    // Runners save such a script to a file, and start that.
                    let file = format!("/tmp/task{}/recipe", analysis.effects.len());
                    analysis.plan(Path::new(&file), Planned::File(Stream::text(text)));
                    analysis.run(&[vec![file], arguments].concat(), &process);
                }
            }
        }
    }
}
