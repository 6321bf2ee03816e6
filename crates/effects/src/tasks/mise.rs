//! The tasks of mise: in its TOML files, and as scripts in its task folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document;
use super::request::TaskRequest;
use super::template::{fill, with_arguments};
use super::walk::{Task, TaskStep, Tasks, walk};
use crate::analysis::Analysis;
use crate::{Entry, shell, word};

/// In rising order of precedence.
const CONFIGS: [&str; 8] = [
    ".config/mise/config.toml",
    ".config/mise.toml",
    ".mise/config.toml",
    "mise/config.toml",
    ".mise.toml",
    "mise.toml",
    ".mise.local.toml",
    "mise.local.toml",
];
const TASK_FOLDERS: [&str; 5] =
    ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];

#[derive(Default)]
struct Project {
    root: PathBuf,
    /// The file or folder that it was found by.
    path: PathBuf,
    tasks: BTreeMap<String, Value>,
    aliases: BTreeMap<String, String>,
    scripts: BTreeMap<String, PathBuf>,
    variables: Vec<(String, String)>,
}

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let words = [request.names.get(..1)?, request.forwarded()].concat();
    let own_words = request.args.words.len() - request.args.words_from_operand(1).len();
    if request.args.words.iter().take(own_words).any(|it| it == "-n" || it == "--dry-run") {
        return None;
    }
    let calls = words.split(|word| word == ":::").filter_map(<[String]>::split_first);
    let calls: Vec<_> = calls.map(|(name, rest)| (name.clone(), rest.to_vec())).collect();
    let home = analysis.facts.home();
    // A project also has the tasks of the folders above it, as far up as the home.
    for root in Path::new(&request.process.cwd).ancestors().filter(|it| Some(*it) != home.parent())
    {
        if let Some(project) = Project::read(analysis, root)
            && walk(analysis, &project, calls.clone(), request.process)
        {
            break;
        }
    }
    Some(())
}

impl Project {
    fn read(analysis: &mut Analysis<'_>, root: &Path) -> Option<Self> {
        let mut project = Self { root: root.to_owned(), ..Self::default() };
        for folder in TASK_FOLDERS {
            project.add_scripts(analysis, &root.join(folder), "");
        }
        for name in CONFIGS {
            let Some(path) = analysis.first_in(root, &[name]) else { continue };
            let Some(config) = document::read(analysis, &path) else { continue };
            project.variables.extend(document::variables(config.get("env")));
            project.add_tasks(config.get("tasks"));
            for included in document::texts(config.pointer("/task_config/includes")) {
                project.add_tasks(document::read(analysis, &root.join(included)).as_ref());
                project.add_scripts(analysis, &root.join(included), "");
            }
            project.path = path;
        }
        project.path.is_absolute().then_some(project)
    }

    fn add_tasks(&mut self, table: Option<&Value>) {
        for (name, task) in document::entries(table) {
            let aliases = document::texts(task.get("alias"));
            self.aliases.extend(aliases.map(|alias| (alias.to_owned(), name.clone())));
            self.tasks.insert(name.clone(), task.clone());
        }
    }

    /// The script `db/reset.sh` is the task `db:reset`.
    fn add_scripts(&mut self, analysis: &mut Analysis<'_>, folder: &Path, prefix: &str) {
        if analysis.entry(folder) != Some(Entry::Folder) {
            return;
        }
        for name in analysis.names_in(folder).into_keys() {
            let path = folder.join(&name);
            let stem = name.split('.').next().unwrap_or_default();
            analysis.deeper(|it| self.add_scripts(it, &path, &format!("{prefix}{name}:")));
            if analysis.entry(&path) != Some(Entry::Folder) {
                let name = format!("{prefix}{stem}");
                self.scripts.insert(name.trim_end_matches(":_default").to_owned(), path);
            }
        }
        folder.clone_into(&mut self.path);
    }

    fn filled(&self, template: &str) -> String {
        fill(template, |it| (it == "config_root").then(|| self.root.to_string_lossy().into()))
    }

    fn described(&self, task: &Value, arguments: &[String]) -> Task {
        let needed = |key| document::texts(task.get(key)).map(TaskStep::task_line);
        let mut steps: Vec<TaskStep> = needed("depends").collect();
        let commands = document::items(task.get("run").or(Some(task)));
        for (place, command) in commands.iter().enumerate() {
            let arguments = if place + 1 == commands.len() { arguments } else { &[] };
            match command.as_str().map(|text| self.filled(text.trim())) {
                Some(text) if text.starts_with("#!") => {
                    steps.push(TaskStep::Script(text, arguments.to_vec()));
                }
                Some(text) => steps.push(TaskStep::Shell(with_arguments(&text, arguments))),
                None => steps.extend(
                    document::texts(command.get("task").or(command.get("tasks")))
                        .map(TaskStep::task_line),
                ),
            }
        }
        steps.extend(document::text(task, "file").map(|it| self.script(Path::new(it), arguments)));
        steps.extend(needed("depends_post"));
        let variables = self.variables.iter().cloned().chain(document::variables(task.get("env")));
        Task {
            folder: self.root.join(self.filled(document::text(task, "dir").unwrap_or_default())),
            variables: variables.map(|(name, value)| (name, self.filled(&value))).collect(),
            steps,
        }
    }

    fn script(&self, path: &Path, arguments: &[String]) -> TaskStep {
        let file = shell::quote(&self.root.join(path).to_string_lossy());
        TaskStep::Shell(with_arguments(&file, arguments))
    }
}

impl Tasks for Project {
    fn path(&self) -> &Path {
        &self.path
    }

    fn task(&self, analysis: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task> {
        if name.contains('*') {
            let names = self.tasks.keys().chain(self.scripts.keys());
            let steps =
                names.filter(|it| word::fits(name, it)).map(|it| TaskStep::task(it)).collect();
            return Some(Task { steps, ..Task::default() });
        }
        let name = self.aliases.get(name).map_or(name, String::as_str);
        if let Some(task) = self.tasks.get(name) {
            return Some(self.described(task, arguments));
        }
        // A script has its settings in `#MISE key=value` lines.
        let path = self.scripts.get(name)?;
        let text = analysis.file_text(path)?;
        let marks = ["#MISE ", "# [MISE] ", "//MISE "];
        let lines =
            text.lines().filter_map(|it| marks.iter().find_map(|mark| it.strip_prefix(mark)));
        let mut settings: serde_json::Map<String, Value> =
            toml::from_str(&lines.collect::<Vec<_>>().join("\n")).unwrap_or_default();
        settings.insert("file".to_owned(), path.to_string_lossy().into());
        Some(self.described(&settings.into(), arguments))
    }
}
