//! The record of what `init` added to each file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use vetogate_hosts::settings::{Addition, read_text};
use vetogate_sys::System;

const VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct InstalledFile {
    /// The project that the file belongs to. `None` for the user's and the machine's files.
    pub project: Option<PathBuf>,
    pub holds: String,
    /// Only what was not there already.
    pub added: Addition,
    /// The file without the addition, or `None` if there would be no file.
    pub original: Option<String>,
    pub written: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SetupRecord {
    version: u32,
    /// Where `init` was run, whether or not the policy there was then accepted.
    pub projects: BTreeSet<PathBuf>,
    pub files: BTreeMap<PathBuf, InstalledFile>,
    /// The folders made for those files.
    pub folders: BTreeSet<PathBuf>,
}

impl SetupRecord {
    pub fn path(system: &System) -> PathBuf {
        system.state.setup()
    }

    pub fn load(system: &System) -> Result<Self> {
        let path = Self::path(system);
        let Some(text) = read_text(&path)? else {
            return Ok(Self { version: VERSION, ..Self::default() });
        };
        let recorded: Self = serde_json::from_str(&text).with_context(|| {
            format!("{} is damaged; remove it and run `vetogate init` again", path.display())
        })?;
        ensure!(recorded.version == VERSION, "{} was written by a newer Vetogate", path.display());
        Ok(recorded)
    }

    /// Follows a project that was moved or renamed.
    pub fn relocate(&mut self, from: &Path, to: &Path) {
        let moved = |path: PathBuf| match path.strip_prefix(from) {
            Ok(rest) => to.components().chain(rest.components()).collect(),
            Err(_) => path,
        };
        self.projects = std::mem::take(&mut self.projects).into_iter().map(moved).collect();
        self.folders = std::mem::take(&mut self.folders).into_iter().map(moved).collect();
        let files = std::mem::take(&mut self.files).into_iter();
        self.files = files
            .map(|(path, it)| (moved(path), InstalledFile { project: it.project.map(moved), ..it }))
            .collect();
    }
}

impl InstalledFile {
    /// The file without our addition: byte for byte the original, if nothing else has changed.
    pub fn undo(&self, current: Option<&str>) -> Result<Option<String>> {
        let Some(current) = current else { return Ok(None) };
        let original = self.original.as_deref().unwrap_or("");
        let has_stale_hook = self.added.has_hook() && original.contains(vetogate_hosts::HOOK);
        if current == self.written && !has_stale_hook {
            return Ok(self.original.clone());
        }
        let (rest, is_original) = match &self.added {
            Addition::Settings(syntax, edits) => {
                let (mut settings, before) = (syntax.parse(current)?, syntax.parse(original)?);
                edits.iter().for_each(|edit| edit.revert(&mut settings, &before));
                let rest = syntax.rewrite(current, &settings)?;
                // A client may have reformatted a file that now holds no settings at all.
                let is_blank =
                    rest.chars().all(|letter| letter.is_whitespace() || "{}".contains(letter));
                (rest, is_blank && settings == before)
            }
            Addition::Block(block) => {
                let rest = block.removed_from(current)?;
                let is_original = rest.trim_end() == original.trim_end();
                (rest, is_original)
            }
            Addition::File(_) => (current.to_owned(), false),
        };
        Ok(if is_original { self.original.clone() } else { Some(rest) })
    }
}
