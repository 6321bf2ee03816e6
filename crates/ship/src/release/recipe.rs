//! How a target is built and published: its commands, and the scripts that they run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vetogate_authority::items::title::PUBLISHING;
use vetogate_policy::sections::ship::ShipTarget;
use vetogate_sign::Section;
use vetogate_sys::files::{self, if_present, load_json, store_json};
use vetogate_sys::{FileError, System, Version, digest};
use vetogate_text::diff;

use super::Result;
use super::sections::{ADDRESS, section};

/// Programs that take their commands from a file which the line does not name.
const TASK_FILES: [(&str, &str); 4] = [
    ("npm pnpm yarn bun", "package.json"),
    ("make", "Makefile makefile GNUmakefile"),
    ("just", "justfile Justfile"),
    ("task", "Taskfile.yml Taskfile.yaml"),
];
/// A larger script is a program, and only its digest is shown.
const MOST_SHOWN: usize = 256 << 10;

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct ShipRecipe {
    version: Version,
    commands: String,
    /// The digest and the text of each script that exists.
    scripts: BTreeMap<String, (String, String)>,
}

impl ShipRecipe {
    pub fn read(root: &Path, target: &ShipTarget) -> Result<Self> {
        let lines = || target.build.iter().chain(&target.deploy);
        let is_run = |programs: &str| {
            let mut words = lines().flat_map(|line| line.split([' ', ';', '&', '|', '(', '\n']));
            words.any(|word| programs.split(' ').any(|program| program == word))
        };
        let task_files = TASK_FILES.into_iter().filter(|(programs, _)| is_run(programs));
        let task_files = task_files.flat_map(|(_, names)| names.split(' '));
        let mut scripts = BTreeMap::new();
        for name in target.scripts.iter().map(String::as_str).chain(task_files) {
            let path = root.join(name);
            let read = if_present(files::read(&path, usize::MAX));
            let Some(bytes) = read.map_err(FileError::on("read", &path))? else { continue };
            let digest = digest(&bytes);
            let text = String::from_utf8(bytes).ok().filter(|text| text.len() <= MOST_SHOWN);
            let text = text.unwrap_or_else(|| format!("a program with the SHA-256 {digest}\n"));
            scripts.insert(name.to_owned(), (digest, text));
        }
        let keys =
            [("build: ", &target.build), ("deploy: ", &target.deploy), (ADDRESS, &target.url)];
        let set =
            keys.into_iter().filter_map(|(key, value)| Some(format!("{key}{}\n", value.as_ref()?)));
        let commands = format!("[ship.{}]\n{}", target.name, set.collect::<String>());
        Ok(Self { version: Version, commands, scripts })
    }

    /// The section that puts the commands and the scripts' digests under the release's signature.
    pub fn section(&self) -> Section {
        let scripts = self.scripts.iter().map(|(name, (digest, _))| format!("{name}: {digest}\n"));
        section(PUBLISHING, self.commands.clone() + &scripts.collect::<String>())
    }

    /// Whether a command or a script calls `vetogate require` with `--send`.
    pub fn sends(&self) -> bool {
        let mut texts = self.scripts.values().map(|(_, text)| text).chain([&self.commands]);
        texts.any(|text| ["vetogate", "require", "--send"].iter().all(|word| text.contains(word)))
    }

    /// A diff for each part that is not as in `old`.
    pub fn changes(&self, old: Option<&Self>) -> Vec<Section> {
        let title = if old.is_some() {
            "Changed since the last release"
        } else {
            "Runs for the first time"
        };
        let mut diffs = Vec::new();
        if let Some(old) = old.filter(|old| old.commands != self.commands) {
            diffs.push(diff::unified("vetogate.toml", Some(&old.commands), Some(&self.commands)));
        }
        let none = BTreeMap::new();
        let earlier = old.map_or(&none, |old| &old.scripts);
        let gone = earlier.keys().filter(|name| !self.scripts.contains_key(*name));
        for name in self.scripts.keys().chain(gone) {
            let [before, after] =
                [earlier, &self.scripts].map(|all| all.get(name).map(|it| &*it.1));
            if before != after {
                diffs.push(diff::unified(name, before, after));
            }
        }
        diffs.into_iter().map(|diff| section(title, diff)).collect()
    }

    /// The recipe of the target's last signed release.
    pub fn last(system: &System, project: &str, target: &str) -> Result<Option<Self>> {
        Ok(load_json(&file(system, project, target))?)
    }

    pub fn remember(&self, system: &System, project: &str, target: &str) -> Result<()> {
        Ok(store_json(&file(system, project, target), self)?)
    }
}

fn file(system: &System, project: &str, target: &str) -> PathBuf {
    system.state.shipping(project).join(format!("recipes/{}.json", digest(target)))
}
