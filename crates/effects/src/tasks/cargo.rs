//! The aliases in `.cargo/config.toml`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document;
use super::request::TaskRequest;
use super::template::with_arguments;
use super::walk::{Task, TaskStep, Tasks, walk};
use crate::analysis::Analysis;
use crate::verbs::fits_any;

/// No alias can take these names, so the settings need not be read for them.
const BUILT_IN: &str = "add bench build check clean doc fetch fix init install metadata new \
    package publish remove run rustc search test tree update vendor";

struct CargoConfig {
    path: PathBuf,
    aliases: Value,
}

pub(super) fn run(analysis: &mut Analysis<'_>, request: &TaskRequest<'_>) -> Option<()> {
    let name = request.names.first().filter(|name| !fits_any(BUILT_IN, name))?;
    let folders = Path::new(&request.process.cwd).ancestors().chain([analysis.facts.home()]);
    for folder in folders {
        if let Some(path) = analysis.first_in(folder, &[".cargo/config.toml"])
            && let Some(aliases) = document::read(analysis, &path)?.get("alias").cloned()
            && aliases.get(name).is_some()
        {
            let call = (name.clone(), request.forwarded().to_vec());
            return walk(analysis, &CargoConfig { path, aliases }, [call], request.process)
                .then_some(());
        }
    }
    None
}

impl Tasks for CargoConfig {
    fn path(&self) -> &Path {
        &self.path
    }

    fn task(&self, _: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task> {
        let words: Vec<String> = match self.aliases.get(name)? {
            Value::String(line) => line.split_whitespace().map(str::to_owned).collect(),
            list => document::texts(Some(list)).map(str::to_owned).collect(),
        };
        let command = with_arguments("cargo", &[&words, arguments].concat());
        Some(Task { steps: vec![TaskStep::Shell(command)], ..Task::default() })
    }
}
