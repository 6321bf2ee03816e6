//! Where a host keeps its settings, and how it reads them.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;
use vetogate_effects::hosts::HostFiles;
use vetogate_policy::dotted;
use vetogate_sys::files;
use vetogate_text::BOM;

use crate::settings::{SettingsSyntax, read_text};

pub struct Locations {
    /// The part that the analysis and the policy need too, from `crates/effects/hosts`.
    pub files: &'static HostFiles,
    /// The files in a user's or a project's folder that can hold hooks.
    pub settings: &'static [&'static str],
    /// The same in the machine's folder.
    pub managed_settings: &'static [&'static str],
    /// A folder in the machine's, all of whose files are settings.
    pub managed_drop_ins: Option<&'static str>,
    /// Which of `settings` and of `managed_settings` the hook is registered in.
    pub hook_file: &'static str,
    pub managed_hook_file: &'static str,
    /// It reads JSON that starts with a byte-order mark.
    pub accepts_bom: bool,
}

impl Locations {
    /// The folder of the user's settings, which the client lets a variable move.
    pub fn user_folder(&self, home: &Path) -> PathBuf {
        let named = |names: &[&str]| {
            names.iter().find_map(|name| std::path::absolute(env::var_os(name)?).ok())
        };
        named(self.files.folder_variables).unwrap_or_else(|| {
            named(self.files.home_variables).as_deref().unwrap_or(home).join(self.files.folder)
        })
    }

    /// The folder of the machine's settings, which only an administrator can write.
    pub fn managed_folder(&self) -> &'static Path {
        Path::new(match cfg!(target_os = "macos") {
            true => self.files.managed_on_macos,
            false => self.files.managed_on_linux,
        })
    }

    /// Whether it tells a hook where the session started. If not, that has to be remembered.
    pub fn names_start(&self) -> bool {
        !self.files.project_variables.is_empty()
    }

    /// Where the session started, as it tells a hook.
    pub fn started_in(&self) -> Option<PathBuf> {
        let named = self.files.project_variables.iter().find_map(env::var_os);
        named.map(PathBuf::from).filter(|folder| folder.is_absolute())
    }

    /// Every file that can give this host hooks or permission rules in `cwd`, present or not.
    pub fn settings_files(&self, home: &Path, cwd: &Path) -> Vec<PathBuf> {
        let (folders, managed) = (self.folders(home, cwd), self.managed_folder());
        let drop_ins = self.managed_drop_ins.map(|name| files::children(&managed.join(name)));
        folders
            .iter()
            .flat_map(|folder| self.settings.iter().map(|name| folder.join(name)))
            .chain(self.managed_settings.iter().map(|name| managed.join(name)))
            .chain(drop_ins.into_iter().flatten().flatten())
            .collect()
    }

    /// The user's folder, and that of each project that `cwd` may belong to.
    pub(crate) fn folders(&self, home: &Path, cwd: &Path) -> Vec<PathBuf> {
        let started_in = self.started_in();
        let mut folders: Vec<PathBuf> = cwd
            .ancestors()
            .chain([home])
            .chain(started_in.as_deref())
            .map(|parent| parent.join(self.files.folder))
            .chain([self.user_folder(home)])
            .collect();
        folders.sort();
        folders.dedup();
        folders
    }

    pub fn syntax(&self, file: &Path) -> SettingsSyntax {
        match file.extension() {
            Some(extension) if extension == "toml" => SettingsSyntax::Toml,
            _ if self.files.allows_comments => SettingsSyntax::JsonWithComments,
            _ => SettingsSyntax::Json,
        }
    }

    /// A settings file as the host reads it. An error means that it cannot.
    pub fn read(&self, file: &Path) -> Result<Option<Value>> {
        let Some(text) = read_text(file)? else { return Ok(None) };
        let is_json = file.extension().is_some_and(|extension| extension == "json");
        let is_refused = is_json && !self.accepts_bom && text.starts_with(BOM);
        ensure!(!is_refused, "it starts with a byte-order mark");
        self.syntax(file).parse(&text).map(Some)
    }

    /// The key with which these settings switch our hook off. `managed` says that the hook is in
    /// the machine's settings.
    pub fn switch(&self, settings: &Value, managed: bool) -> Option<String> {
        let names_ours = |key: &&&str| {
            let names = settings.pointer(key).and_then(Value::as_array);
            names.is_some_and(|names| names.contains(&"vetogate".into()))
        };
        let only_managed = self.files.managed_switches.iter().filter(|_| !managed);
        let mut switches = self.files.switches.iter().chain(only_managed);
        let set = switches.find(|(key, off)| settings.pointer(key) == Some(&Value::Bool(*off)));
        let key = self.files.disabling_lists.iter().find(names_ours).or(set.map(|(key, _)| key));
        key.map(|key| dotted(key))
    }
}
