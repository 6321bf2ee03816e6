//! The dry run that writes down what a bulk move or delete would do.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;
use vetogate_effects::Inquiry;
use vetogate_gate::{CallFacts, Evaluation};
use vetogate_policy::bulk_list;
use vetogate_sys::files::{self, Keep};

#[derive(Serialize)]
pub struct WrittenList {
    /// From the project's root. `None` if there was nothing to list.
    pub file: Option<PathBuf>,
    pub lines: BTreeSet<String>,
}

pub fn write(ruling: &Evaluation, facts: &CallFacts<'_>) -> Result<WrittenList> {
    let root = ruling.project.as_deref().context("no project holds this folder")?;
    let facts = Inquiry::new(facts);
    let list = bulk_list(&ruling.effects, root, &facts);
    facts.take_unknowns().pop().map_or(Ok(()), Err)?;
    let file = (!list.lines.is_empty()).then(|| list.file());
    if let Some(path) = file.as_ref().map(|file| root.join(file)) {
        // A link that someone left under this name must not be followed.
        let write = || files::replace(&path, list.text().as_bytes(), Keep::AsCache);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| write());
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(WrittenList { file, lines: list.lines })
}
