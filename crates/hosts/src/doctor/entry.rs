//! Our hook's entries in a settings file.

use std::path::PathBuf;

use serde_json::Value;

use crate::process::HOOK;

pub struct SettingsFile {
    pub path: PathBuf,
    pub origin: SettingsOrigin,
    pub value: Value,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum SettingsOrigin {
    /// The plugin's name and its folder.
    Plugin(String, PathBuf),
    User,
    Project,
    Machine,
}

/// One registration of our hook.
pub struct HookEntry<'a> {
    pub file: &'a SettingsFile,
    pub event: &'a str,
    /// The index of its group, and its index in that group.
    pub position: (usize, usize),
    group: &'a Value,
    pub handler: &'a Value,
}

pub(crate) fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.and_then(Value::as_array).into_iter().flatten()
}

impl SettingsFile {
    pub fn is_managed(&self) -> bool {
        self.origin == SettingsOrigin::Machine
    }

    /// Reads `hooks.EVENT[].hooks[]`.
    pub(crate) fn nested_entries(&self) -> Vec<HookEntry<'_>> {
        let mut found = Vec::new();
        let events = self.value.get("hooks").and_then(Value::as_object).into_iter().flatten();
        for (event, groups) in events {
            for (at, group) in items(Some(groups)).enumerate() {
                let handlers = items(group.get("hooks")).enumerate();
                let ours = handlers.filter(|(_, handler)| handler.to_string().contains(HOOK));
                found.extend(ours.map(|(index, handler)| HookEntry {
                    file: self,
                    event,
                    position: (at, index),
                    group,
                    handler,
                }));
            }
        }
        found
    }
}

impl HookEntry<'_> {
    pub fn matcher(&self) -> Option<&str> {
        self.group.get("matcher")?.as_str()
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.handler.get(key)?.as_str()
    }

    pub fn flag(&self, key: &str) -> bool {
        self.handler.get(key) == Some(&Value::Bool(true))
    }

    pub fn command(&self) -> &str {
        self.text("command").unwrap_or_default()
    }

    /// `None` where the command is a line for a shell.
    pub fn arguments(&self) -> Option<Vec<&str>> {
        Some(self.handler.get("args")?.as_array()?.iter().filter_map(Value::as_str).collect())
    }

    /// The line that a shell runs, if one does.
    pub fn script(&self) -> Option<&str> {
        match self.arguments().as_deref() {
            None => Some(self.command()),
            Some(&["-c", script]) => Some(script),
            Some(_) => None,
        }
    }

    pub fn words(&self) -> Vec<String> {
        let given = || [self.command()].into_iter().chain(self.arguments().unwrap_or_default());
        match self.script() {
            Some(script) => shlex::split(script).unwrap_or_default(),
            None => given().map(str::to_owned).collect(),
        }
    }
}
