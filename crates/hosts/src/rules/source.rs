//! The files that hold rules, read with their lines.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;
use vetogate_policy::Verdict;
use vetogate_sys::files;
use vetogate_text::plain;

use super::rule::{HostRule, SHELL};
use crate::locations::Locations;
use crate::settings::read_text;

/// Rules are compared in pairs, so their number is limited.
pub const MAX_RULES: usize = 10_000;

/// The project whose rules are looked at, and the user's home.
#[derive(Clone, Copy)]
pub struct ProjectFolders<'a> {
    pub home: &'a Path,
    pub root: &'a Path,
}

impl ProjectFolders<'_> {
    /// The user's, the machine's and the project's settings files that exist.
    pub fn settings_files(self, host: &Locations) -> Vec<PathBuf> {
        let own = self.root.join(host.files.folder);
        let folders = [host.user_folder(self.home), host.managed_folder().into(), own];
        let mut found = host.settings_files(self.home, self.root);
        found.retain(|file| file.is_file() && folders.iter().any(|it| file.starts_with(it)));
        // The home may be reached through a link, and be the current folder too.
        found.sort_by_key(|file| files::resolved(file));
        found.dedup_by_key(|file| files::resolved(file));
        found
    }

    /// What those files hold, as far as they can be read.
    pub fn settings(self, host: &Locations) -> impl Iterator<Item = (PathBuf, Value)> {
        self.settings_files(host).into_iter().filter_map(move |file| {
            let settings = host.syntax(&file).parse(&RulesSource::read(&file).ok()?.text).ok()?;
            Some((file, settings))
        })
    }
}

/// A file's text, in which places can be named.
pub struct RulesSource {
    pub path: Rc<Path>,
    pub text: String,
    line_ends: Vec<usize>,
}

impl RulesSource {
    pub fn new(path: &Path, text: String) -> Self {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { path: path.into(), text, line_ends }
    }

    /// A missing file reads as an empty one.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path, plain(read_text(path)?.unwrap_or_default())))
    }

    pub fn line_at(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }

    /// The first place of `needle` at or after `from`.
    pub fn find(&self, needle: &str, from: usize) -> Option<usize> {
        Some(from + self.text.get(from..)?.find(needle)?)
    }

    /// The first line that holds `needle`, or else the first of all.
    pub fn line_of(&self, needle: &str) -> usize {
        self.line_at(self.find(needle, 0).unwrap_or(0))
    }

    /// The rule that is written at `offset`.
    pub(crate) fn rule(
        &self,
        offset: usize,
        text: &str,
        verdict: Verdict,
        tool: &str,
        pattern: Option<String>,
    ) -> HostRule {
        HostRule {
            file: self.path.clone(),
            line: self.line_at(offset),
            text: text.to_owned(),
            verdict,
            rank: verdict as i64,
            tool: tool.to_owned(),
            pattern,
            conditional: false,
        }
    }

    /// A rule on the commands that begin with these words.
    pub(crate) fn prefix(&self, offset: usize, command: &str, verdict: Verdict) -> HostRule {
        let rule = self.rule(offset, command, verdict, SHELL, Some(format!("{command} *")));
        // A star in a prefix is no wildcard.
        HostRule { conditional: command.contains('*'), ..rule }
    }
}

/// A value for which a host drops the file.
#[derive(Debug, thiserror::Error)]
#[error("{what}")]
pub struct BadValue {
    pub line: usize,
    pub what: String,
}

/// A TOML string, or the strings of a list.
pub(crate) fn strings(value: Option<&toml::Value>) -> Vec<&str> {
    match value {
        Some(toml::Value::Array(items)) => items.iter().filter_map(toml::Value::as_str).collect(),
        _ => value.and_then(toml::Value::as_str).into_iter().collect(),
    }
}
