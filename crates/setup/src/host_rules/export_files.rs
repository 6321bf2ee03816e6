//! Puts an export in a project's files, in place of the one before.
//!
//! It keeps a record apart from that of `init`, so that `init` and `uninstall` leave an export
//! where it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use vetogate_hosts::settings::read_text;
use vetogate_sys::System;

use super::export::HostExport;
use crate::change::{self, FileChange};
use crate::setup_record::InstalledFile;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct ExportRecord {
    version: u32,
    files: BTreeMap<PathBuf, InstalledFile>,
}

/// Returns the files that differ. With `dry_run`, they stay as they are.
pub fn write(
    system: &System,
    root: &Path,
    exports: &[HostExport],
    dry_run: bool,
) -> Result<Vec<PathBuf>> {
    let record = system.state.exports();
    let recorded = read_text(&record)?;
    let mut exported = match &recorded {
        Some(text) => serde_json::from_str(text)
            .with_context(|| format!("{} is damaged", record.display()))?,
        None => ExportRecord { version: VERSION, files: BTreeMap::new() },
    };
    ensure!(exported.version == VERSION, "{} was written by a newer Vetogate", record.display());

    let mut changes: BTreeMap<PathBuf, FileChange> = BTreeMap::new();
    for HostExport { host, export } in exports {
        let is_earlier = |_: &PathBuf, it: &mut InstalledFile| {
            it.project.as_deref() == Some(root) && it.holds == host.id()
        };
        for (path, installed) in exported.files.extract_if(.., is_earlier) {
            let before = read_text(&path)?;
            let after = installed.undo(before.as_deref()).with_context(|| unusable(&path))?;
            changes.insert(path.clone(), FileChange { path, before, after });
        }
        for (file, addition) in &export.files {
            let path = change::target(file)?;
            ensure!(
                path.starts_with(root),
                "nothing was changed, because {} is a link out of the project",
                file.display()
            );
            let before = read_text(&path)?;
            let original =
                changes.remove(&path).map_or_else(|| before.clone(), |undone| undone.after);
            let (written, added) = addition
                .apply(original.as_deref().unwrap_or(""))
                .with_context(|| unusable(&path))?;
            changes.insert(
                path.clone(),
                FileChange { path: path.clone(), before, after: Some(written.clone()) },
            );
            let (project, holds) = (Some(root.to_owned()), host.id().to_owned());
            exported.files.insert(path, InstalledFile { project, holds, added, original, written });
        }
    }
    let mut changes: Vec<_> = changes.into_values().filter(|it| it.before != it.after).collect();
    let changed = changes.iter().map(|change| change.path.clone()).collect();
    if !dry_run {
        system.state.create()?;
        changes.push(FileChange {
            path: record,
            before: recorded,
            after: Some(serde_json::to_string_pretty(&exported)?),
        });
        change::commit(&changes)?;
    }
    Ok(changed)
}

fn unusable(path: &Path) -> String {
    format!("nothing was changed, because {} cannot be used", path.display())
}
