//! The settings that a host loads in a folder, and our hook's entries in them.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;
use vetogate_hosts::Host;

use crate::doctor::Subject;
use crate::hook::NAME;
use crate::installed;

pub struct Settings<'a> {
    pub subject: &'a Subject,
    pub host: Host,
    pub user_folder: PathBuf,
    /// A later one wins over an earlier.
    pub files: Vec<File>,
    pub unreadable: Vec<(PathBuf, String)>,
}

pub struct File {
    pub path: PathBuf,
    pub source: Source,
    pub value: Value,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// By its name, and its folder.
    Plugin(String, PathBuf),
    User,
    Project,
    Machine,
}

/// One registration of our hook.
pub struct Entry<'a> {
    pub file: &'a File,
    pub event: &'a str,
    /// The index of its group, and its own in that.
    pub position: (usize, usize),
    group: &'a Value,
    pub handler: &'a Value,
}

pub fn guarding_event(host: Host) -> &'static str {
    if host == Host::Gemini { "BeforeTool" } else { "PreToolUse" }
}

impl<'a> Settings<'a> {
    pub fn load(subject: &'a Subject, host: Host) -> Self {
        let user_folder = host.user_folder(&subject.system.home);
        let source = |path: &Path| match path {
            _ if path.starts_with(host.managed_folder()) => Some(Source::Machine),
            _ if path.parent() == Some(&user_folder) && !path.ends_with("settings.local.json") => {
                Some(Source::User)
            }
            _ => path.parent()?.parent()?.starts_with(subject.folder()).then_some(Source::Project),
        };
        let paths = host.settings_files(&subject.system.home, &subject.here).into_iter();
        let mut paths: Vec<_> = paths.filter_map(|path| Some((source(&path)?, path))).collect();
        paths.extend((host == Host::Claude).then(|| plugins(&user_folder)).into_iter().flatten());
        paths.sort();
        let (mut files, mut unreadable) = (Vec::new(), Vec::new());
        for (source, path) in paths {
            match installed::settings(host, &path) {
                Ok(value) => files.extend(value.map(|value| File { path, source, value })),
                Err(error) => unreadable.push((path, format!("{error:#}"))),
            }
        }
        Self { subject, host, user_folder, files, unreadable }
    }

    pub fn entries(&self, event: &str) -> Vec<Entry<'_>> {
        self.files.iter().flat_map(File::entries).filter(|entry| entry.event == event).collect()
    }

    /// The value that holds at a JSON pointer, and its file.
    pub fn winning(&self, pointer: &str) -> Option<(&File, &Value)> {
        self.files.iter().rev().find_map(|file| Some((file, file.value.pointer(pointer)?)))
    }

    /// What Claude Code's settings add to the environment of a hook.
    pub fn variables(&self) -> impl Iterator<Item = (&String, String)> {
        let files = self.files.iter().filter(|_| self.host == Host::Claude);
        let all = files.filter_map(|file| file.value.get("env")?.as_object()).flatten();
        all.map(|(name, value)| {
            (name, value.as_str().map_or_else(|| value.to_string(), Into::into))
        })
    }

    /// A variable's value for the client, and where that is set.
    pub fn variable(&self, name: &str) -> Option<(String, String)> {
        let set = self.variables().filter(|(key, _)| *key == name).last();
        match set.zip(self.winning(&format!("/env/{name}"))) {
            Some(((_, value), (file, _))) => Some((value, self.subject.name(&file.path))),
            None => Some((env::var(name).ok()?, "this environment".to_owned())),
        }
    }
}

/// The hook file of each plugin that is installed for Claude Code.
fn plugins(user_folder: &Path) -> Vec<(Source, PathBuf)> {
    let list =
        installed::settings(Host::Claude, &user_folder.join("plugins/installed_plugins.json"));
    let list = list.ok().flatten().unwrap_or_default();
    let mut found = Vec::new();
    for (name, installs) in list.get("plugins").and_then(Value::as_object).into_iter().flatten() {
        for folder in items(Some(installs)).filter_map(|it| it.get("installPath")?.as_str()) {
            let hooks = Path::new(folder).join("hooks/hooks.json");
            found.push((Source::Plugin(name.clone(), folder.into()), hooks));
        }
    }
    found
}

fn items(list: Option<&Value>) -> impl Iterator<Item = &Value> {
    list.and_then(Value::as_array).into_iter().flatten()
}

impl File {
    pub fn is_managed(&self) -> bool {
        self.source == Source::Machine
    }

    pub fn entries(&self) -> Vec<Entry<'_>> {
        let mut found = Vec::new();
        let events = self.value.get("hooks").and_then(Value::as_object).into_iter().flatten();
        for (event, groups) in events {
            for (at, group) in items(Some(groups)).enumerate() {
                let handlers = items(group.get("hooks")).enumerate();
                let ours = handlers.filter(|(_, handler)| handler.to_string().contains(NAME));
                found.extend(ours.map(|(index, handler)| Entry {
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

impl Entry<'_> {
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
