//! Where each host keeps its settings.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Host;

impl Host {
    /// The name of its folder in a home or a project.
    pub fn folder_name(self) -> &'static str {
        match self {
            Self::Claude => ".claude",
            Self::Codex => ".codex",
            Self::Gemini => ".gemini",
        }
    }

    /// The folder of the user's settings, which the client lets a variable move.
    pub fn user_folder(self, home: &Path) -> PathBuf {
        let moved = |name| env::var_os(name).and_then(|value| std::path::absolute(value).ok());
        match self {
            Self::Claude => moved("CLAUDE_CONFIG_DIR"),
            Self::Codex => moved("CODEX_HOME"),
            Self::Gemini => moved("GEMINI_CLI_HOME").map(|home| home.join(self.folder_name())),
        }
        .unwrap_or_else(|| home.join(self.folder_name()))
    }

    /// The folder of the machine's settings, which only an administrator can write.
    pub fn managed_folder(self) -> &'static Path {
        Path::new(match (self, cfg!(target_os = "macos")) {
            (Self::Claude, false) => "/etc/claude-code",
            (Self::Claude, true) => "/Library/Application Support/ClaudeCode",
            (Self::Codex, _) => "/etc/codex",
            (Self::Gemini, false) => "/etc/gemini-cli",
            (Self::Gemini, true) => "/Library/Application Support/GeminiCli",
        })
    }

    /// Every file that can give this host hooks or permission rules in `cwd`, present or not.
    pub fn settings_files(self, home: &Path, cwd: &Path) -> Vec<PathBuf> {
        let (names, managed): (&[&str], &[&str]) = match self {
            Self::Claude => (&["settings.json", "settings.local.json"], &["managed-settings.json"]),
            Self::Codex => (&["hooks.json", "config.toml"], &["requirements.toml", "config.toml"]),
            Self::Gemini => (&["settings.json"], &["settings.json", "system-defaults.json"]),
        };
        let mut files: Vec<PathBuf> = self
            .folders(home, cwd)
            .iter()
            .flat_map(|folder| names.iter().map(|name| folder.join(name)))
            .chain(managed.iter().map(|name| self.managed_folder().join(name)))
            .collect();
        if self == Self::Claude {
            files.extend(children(&self.managed_folder().join("managed-settings.d")));
        }
        files
    }

    /// The user's folder, and that of each project that `cwd` may belong to.
    pub(crate) fn folders(self, home: &Path, cwd: &Path) -> Vec<PathBuf> {
        let started_in = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        let mut folders: Vec<PathBuf> = cwd
            .ancestors()
            .chain([home])
            .chain(started_in.as_deref())
            .map(|parent| parent.join(self.folder_name()))
            .chain([self.user_folder(home)])
            .collect();
        folders.sort();
        folders.dedup();
        folders
    }
}

pub(crate) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
