//! The settings that a host loads in a folder.

use std::env;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use vetogate_sys::System;

use super::entry::{HookEntry, SettingsFile, SettingsOrigin};
use crate::locations::Locations;

/// The folder that `doctor` looks at, and what it knows there.
#[derive(Clone, Copy)]
pub struct Inspection<'a> {
    pub system: &'a System,
    /// Where an agent would start: the project's root, or else `here`.
    pub folder: &'a Path,
    pub here: &'a Path,
    /// Names a path to a person.
    pub name: &'a (dyn Fn(&Path) -> String + Sync),
    /// How long the accepted policy lets a call wait for a person.
    pub approval_wait: Option<Duration>,
    /// A session that began after this time has not called the hook.
    pub silent_since: Option<SystemTime>,
}

/// How a host comes by its settings, beyond the files of its [`Locations`].
pub struct Loading {
    /// The hook file of each installed plugin, given the user's folder.
    pub plugins: fn(&Path) -> Vec<(SettingsOrigin, PathBuf)>,
    /// Settings files that count only in a project's folder.
    pub project_only: &'static [&'static str],
    /// The table of settings whose variables the client and its hooks get.
    pub variables: Option<&'static str>,
    /// Our hook's entries in one file.
    pub entries: fn(&SettingsFile) -> Vec<HookEntry<'_>>,
}

pub struct LoadedSettings<'a> {
    pub at: Inspection<'a>,
    pub user_folder: PathBuf,
    /// A later one wins over an earlier.
    pub files: Vec<SettingsFile>,
    /// Each file that the host cannot read, and why.
    pub unreadable: Vec<(PathBuf, String)>,
    loading: &'a Loading,
}

impl<'a> LoadedSettings<'a> {
    pub fn load(at: Inspection<'a>, host: &Locations, loading: &'a Loading) -> Self {
        let user_folder = host.user_folder(&at.system.home);
        let is_users = |path: &Path| {
            path.parent() == Some(&user_folder)
                && !loading.project_only.iter().any(|name| path.ends_with(name))
        };
        let origin = |path: &Path| match path {
            _ if path.starts_with(host.managed_folder()) => Some(SettingsOrigin::Machine),
            _ if is_users(path) => Some(SettingsOrigin::User),
            _ => path.parent()?.parent()?.starts_with(at.folder).then_some(SettingsOrigin::Project),
        };
        let paths = host.settings_files(&at.system.home, at.here).into_iter();
        let mut paths: Vec<_> = paths.filter_map(|path| Some((origin(&path)?, path))).collect();
        paths.extend((loading.plugins)(&user_folder));
        paths.sort();
        let (mut files, mut unreadable) = (Vec::new(), Vec::new());
        for (origin, path) in paths {
            match host.read(&path) {
                Ok(value) => files.extend(value.map(|value| SettingsFile { path, origin, value })),
                Err(error) => unreadable.push((path, format!("{error:#}"))),
            }
        }
        Self { at, user_folder, files, unreadable, loading }
    }

    pub fn name(&self, path: &Path) -> String {
        (self.at.name)(path)
    }

    pub fn entries(&self, event: &str) -> Vec<HookEntry<'_>> {
        let all = self.files.iter().flat_map(self.loading.entries);
        all.filter(|entry| entry.event == event).collect()
    }

    /// The value that holds at a JSON pointer, and its file.
    pub(crate) fn winning(&self, pointer: &str) -> Option<(&SettingsFile, &Value)> {
        self.files.iter().rev().find_map(|file| Some((file, file.value.pointer(pointer)?)))
    }

    /// What the settings add to the environment of a hook. A later one wins.
    pub fn variables(&self) -> impl Iterator<Item = (&String, String)> {
        let tables = self.files.iter().filter_map(|it| it.value.pointer(self.loading.variables?));
        let all = tables.filter_map(Value::as_object).flatten();
        all.map(|(name, value)| (name, text_of(value)))
    }

    /// A variable's value for the client, and where that is set.
    pub(crate) fn variable(&self, name: &str) -> Option<(String, String)> {
        match self.loading.variables.and_then(|table| self.winning(&format!("{table}/{name}"))) {
            Some((file, value)) => Some((text_of(value), self.name(&file.path))),
            None => Some((env::var(name).ok()?, "this environment".to_owned())),
        }
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
