//! Compares what `init` put in place with the files as they are now.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use vetogate_hosts::Host;
use vetogate_hosts::settings::{Addition, SettingsEdit, read_text};
use vetogate_sys::System;

use crate::setup_record::{InstalledFile, SetupRecord};

/// The remedy for whatever `init` put in place and is no longer there.
pub const RUN_INIT: &str = "Run `vetogate init` again.";

pub struct Installed(SetupRecord);

impl Installed {
    pub fn load(system: &System) -> Result<Self> {
        SetupRecord::load(system).map(Self)
    }

    pub fn record(system: &System) -> PathBuf {
        SetupRecord::path(system)
    }

    /// Each file and event with which the hook was registered for `host`.
    pub fn hooks(&self, host: Host) -> Vec<(&Path, &str)> {
        let starts = [format!(" {host} --home "), format!("\"{host}\",\"--home\"")];
        let is_for_host =
            |handler: &Value| starts.iter().any(|it| handler.to_string().contains(it));
        let mut hooks = Vec::new();
        for (path, file) in &self.0.files {
            let Addition::Settings(_, edits) = &file.added else { continue };
            hooks.extend(edits.iter().filter_map(|edit| match edit {
                SettingsEdit::Hook { event, handler, .. } if is_for_host(handler) => {
                    Some((path.as_path(), event.as_str()))
                }
                _ => None,
            }));
        }
        hooks
    }

    /// The user's and this project's files of deny rules and locks, each with what it has lost.
    pub fn layers(&self, root: Option<&Path>) -> Vec<(&Path, Option<String>)> {
        let is_layer = |file: &InstalledFile| {
            (file.project.is_none() || file.project.as_deref() == root)
                && ["deny rules", "publish locks"].iter().any(|it| file.holds.contains(it))
        };
        let layers = self.0.files.iter().filter(|(_, file)| is_layer(file));
        let loss = |path, file| {
            loss(path, file).unwrap_or_else(|error| Some(format!("cannot be read: {error:#}")))
        };
        layers.map(|(path, file)| (path.as_path(), loss(path, file))).collect()
    }
}

fn loss(path: &Path, file: &InstalledFile) -> Result<Option<String>> {
    let Some(text) = read_text(path)? else {
        return Ok(Some(format!("is gone, with its {}", file.holds)));
    };
    let Addition::Settings(syntax, edits) = &file.added else {
        let is_whole = file.added.apply(&text)?.0 == text;
        return Ok((!is_whole).then(|| format!("has lost its {}", file.holds)));
    };
    let mut settings = syntax.parse(&text)?;
    for edit in edits {
        if let Some(key) = edit.overruled_in(&settings) {
            return Ok(Some(format!("no longer sets `{key}` as `init` did")));
        }
        if let SettingsEdit::Add { value, .. } = edit
            && edit.apply(&mut settings)?
        {
            return Ok(Some(format!("has lost the deny rule {value}")));
        }
    }
    Ok(None)
}
