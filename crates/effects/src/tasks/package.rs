//! One `package.json` and its scripts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::request::folder_of;
use super::template::with_arguments;
use super::walk::{Task, TaskStep, Tasks};
use crate::analysis::Analysis;
use crate::word;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Package {
    pub name: Value,
    pub workspaces: Value,
    pub scripts: BTreeMap<String, Value>,
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(skip)]
    pub is_dry_run: bool,
}

impl Package {
    pub fn read(analysis: &mut Analysis<'_>, path: PathBuf) -> Option<Self> {
        Some(Self { path: path.clone(), ..serde_json::from_str(&analysis.file_text(&path)?).ok()? })
    }

    pub fn nearest(analysis: &mut Analysis<'_>, cwd: &str) -> Option<Self> {
        Self::read(analysis, analysis.nearest(cwd, &["package.json"])?)
    }
}

impl Tasks for Package {
    fn path(&self) -> &Path {
        &self.path
    }

    fn task(&self, _: &mut Analysis<'_>, name: &str, arguments: &[String]) -> Option<Task> {
        let steps = if name.contains('*') {
            let names = self.scripts.keys().filter(|script| word::fits(name, script));
            names.map(|script| TaskStep::task(script)).collect()
        } else {
            vec![TaskStep::Shell(with_arguments(self.scripts.get(name)?.as_str()?, arguments))]
        };
        let dry_run = self.is_dry_run.then(|| ("npm_config_dry_run".to_owned(), "true".to_owned()));
        Some(Task {
            folder: folder_of(&self.path).into(),
            variables: Vec::from_iter(dry_run),
            steps,
        })
    }
}
