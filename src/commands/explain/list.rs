//! The dry run that writes down what a bulk move or delete would do.

use std::fs;

use anyhow::{Context, Result};
use vetogate_gate::{DiskFacts, Evaluation};
use vetogate_policy::bulk_list;
use vetogate_sys::files::{self, Keep};
use vetogate_text::escape;

use crate::terminal::{Exit, print_json};

pub fn write(ruling: &Evaluation, facts: &DiskFacts<'_>, json: bool) -> Result<Exit> {
    let root = ruling.project.as_deref().context("no project holds this folder")?;
    let list = bulk_list(&ruling.effects, root, facts);
    let file = (!list.lines.is_empty()).then(|| list.file());
    if let Some(path) = file.as_ref().map(|file| root.join(file)) {
        // A link that someone left under this name must not be followed.
        let write = || files::replace(&path, list.text().as_bytes(), Keep::AsCache);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| write());
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    if json {
        print_json(&serde_json::json!({ "file": file, "lines": list.lines }))?;
        return Ok(Exit::Done);
    }
    list.lines.iter().try_for_each(|line| outln!("{}", escape(line)))?;
    match file {
        Some(file) => outln!("\nNothing was run. The list is in {}.", file.display())?,
        None => outln!("This would move or delete no file in the project.")?,
    }
    Ok(Exit::Done)
}
