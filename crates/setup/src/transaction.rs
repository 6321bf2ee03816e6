//! Changing the hosts' files, all or none. Every new text is worked out before any is written.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use vetogate_hosts::install::WantedFile;
use vetogate_hosts::settings::{Addition, SettingsEdit, read_text};
use vetogate_sys::files::{self, Keep};
use vetogate_sys::{Lock, System};
use vetogate_text::plain;

use crate::change::{self, FileChange};
use crate::setup_record::{InstalledFile, SetupRecord};

#[derive(Serialize)]
pub struct ChangedFile {
    pub verb: &'static str,
    pub path: PathBuf,
    pub holds: String,
}

pub struct Transaction {
    /// What was left as it is, and why.
    pub notes: Vec<String>,
    system: System,
    recorded: SetupRecord,
    changes: Vec<FileChange>,
    rows: Vec<ChangedFile>,
    _lock: Lock,
}

impl Transaction {
    /// Waits for any other `init` or `uninstall` of this user to end.
    pub fn new(system: &System) -> Result<Self> {
        system.state.create()?;
        // The lock's holder may be showing its changes to a person.
        let _lock = Lock::take_within(&system.state.setup_lock(), Duration::from_mins(10))?;
        Ok(Self {
            _lock,
            recorded: SetupRecord::load(system)?,
            system: system.clone(),
            notes: Vec::new(),
            changes: Vec::new(),
            rows: Vec::new(),
        })
    }

    pub fn rows(&self) -> &[ChangedFile] {
        &self.rows
    }

    /// The projects that were set up and are not being removed.
    pub fn projects(&self) -> impl Iterator<Item = &PathBuf> {
        self.recorded.projects.iter()
    }

    pub fn relocate(&mut self, from: &Path, to: &Path) {
        self.recorded.relocate(from, to);
    }

    pub fn add(&mut self, wanted: WantedFile) -> Result<()> {
        let path = change::target(&wanted.path)?;
        // A cloned repository can hold a link to any file of the user's, such as a shell profile.
        if wanted.project.as_ref().is_some_and(|root| !path.starts_with(root)) {
            let (name, holds) = (wanted.path.display(), wanted.holds);
            self.notes.push(format!(
                "{name} is a link out of the project, so it was not given the {holds}."
            ));
            return Ok(());
        }
        self.recorded.projects.extend(wanted.project.clone());
        // Hosts can share a file, as when CLAUDE.md is a link to AGENTS.md.
        if self.rows.iter().any(|row| row.path == path) {
            return Ok(());
        }
        let before = read_text(&path)?;
        if let (Addition::File(ours), Some(theirs)) = (&wanted.addition, &before)
            && self.recorded.files.get(&path).is_none_or(|earlier| earlier.written != *theirs)
        {
            if plain(theirs.clone()) != *ours {
                let name = path.display();
                self.notes.push(format!("{name} differs from Vetogate's own text, and was kept."));
            }
            return Ok(());
        }
        let installed = self
            .installed_file_for(&path, before.as_deref(), &wanted)
            .with_context(|| untouched(&path))?;
        self.note_overruled(&path, &wanted.addition, &installed.written)?;
        let after = Some(installed.written.clone());
        let missing = path.ancestors().skip(1).take_while(|folder| !folder.exists());
        self.recorded.folders.extend(missing.map(Path::to_owned));
        self.recorded.files.insert(path.clone(), installed);
        self.push(FileChange { path, before, after }, wanted.holds.to_owned(), "Updated");
        Ok(())
    }

    /// What earlier runs took out of a file.
    pub fn taken_from(&self, path: &Path) -> Result<Vec<SettingsEdit>> {
        Ok(match self.recorded.files.get(&change::target(path)?).map(|it| &it.added) {
            Some(Addition::Settings(_, edits)) => edits
                .iter()
                .filter(|edit| matches!(edit, SettingsEdit::Take { .. }))
                .cloned()
                .collect(),
            _ => Vec::new(),
        })
    }

    /// Changes a file without recording that, so `uninstall` does not undo it.
    pub fn amend(
        &mut self,
        path: &Path,
        holds: &str,
        edit: impl FnOnce(&str) -> String,
    ) -> Result<()> {
        let path = change::target(path)?;
        let before = read_text(&path)?;
        let after = Some(edit(before.as_deref().unwrap_or("")));
        self.push(FileChange { path, before, after }, holds.to_owned(), "Updated");
        Ok(())
    }

    /// Undoes what an earlier run added first, so that nothing stale is left beside the new.
    fn installed_file_for(
        &self,
        path: &Path,
        current: Option<&str>,
        wanted: &WantedFile,
    ) -> Result<InstalledFile> {
        let original = match self.recorded.files.get(path) {
            Some(earlier) => earlier.undo(current)?,
            None => current.map(str::to_owned),
        };
        let (written, added) = wanted.addition.apply(original.as_deref().unwrap_or(""))?;
        let installed = InstalledFile {
            project: wanted.project.clone(),
            holds: wanted.holds.to_owned(),
            added,
            original,
            written,
        };
        // If the same additions are all in place, their order and layout stay as the user has them.
        let is_same =
            self.recorded.files.get(path).is_some_and(|earlier| earlier.added == installed.added);
        match current {
            Some(text) if is_same && wanted.addition.apply(text)?.0 == text => {
                Ok(InstalledFile { written: text.to_owned(), ..installed })
            }
            _ => Ok(installed),
        }
    }

    fn note_overruled(&mut self, path: &Path, addition: &Addition, text: &str) -> Result<()> {
        if let Addition::Settings(syntax, edits) = addition {
            let settings = syntax.parse(text)?;
            for key in edits.iter().filter_map(|edit| edit.overruled_in(&settings)) {
                self.notes.push(format!(
                    "{} has its own value for `{key}`, which was kept.",
                    path.display()
                ));
            }
        }
        Ok(())
    }

    /// Takes out what was added for a project, or with `None` to the user's and the machine's
    /// files.
    pub fn remove(&mut self, project: Option<&Path>) -> Result<()> {
        self.recorded.projects.retain(|root| Some(root.as_path()) != project);
        let recorded: Vec<_> =
            self.recorded.files.extract_if(.., |_, it| it.project.as_deref() == project).collect();
        for (path, installed) in recorded {
            let before = read_text(&path)?;
            let after = installed.undo(before.as_deref()).with_context(|| untouched(&path))?;
            if after.is_some() && matches!(installed.added, Addition::File(_)) {
                self.notes
                    .push(format!("{} was kept, because it has been edited.", path.display()));
            } else if before != after {
                self.push(FileChange { path, before, after }, installed.holds, "Restored");
            }
        }
        Ok(())
    }

    fn push(&mut self, change: FileChange, holds: String, changed: &'static str) {
        let verb = match (&change.before, &change.after) {
            (before, after) if before == after => "Unchanged",
            (None, _) => "Created",
            (_, None) => "Removed",
            _ => changed,
        };
        self.rows.push(ChangedFile { verb, path: change.path.clone(), holds });
        self.changes.extend((change.before != change.after).then_some(change));
    }

    /// Writes every file or none.
    pub fn commit(&mut self) -> Result<()> {
        let (earlier, record) = (SetupRecord::load(&self.system)?, SetupRecord::path(&self.system));
        let save = |recorded: &SetupRecord| {
            let saved =
                files::replace(&record, &serde_json::to_vec_pretty(recorded)?, Keep::Durably);
            saved.with_context(|| format!("cannot write {}", record.display()))
        };
        // While files change, the record covers both states, so that `uninstall` finds every
        // addition even if this process is killed.
        let mut both = earlier.clone();
        both.files.extend(self.recorded.files.clone());
        both.projects.extend(self.recorded.projects.clone());
        both.folders.extend(self.recorded.folders.clone());
        save(&both)?;
        let outcome = change::commit(&self.changes);
        let mut kept = if outcome.is_ok() { self.recorded.clone() } else { earlier };
        for folder in both.folders.iter().rev() {
            if !kept.files.keys().any(|file| file.starts_with(folder)) {
                // One that has other files in it by now stays.
                let _ = fs::remove_dir(folder);
                kept.folders.remove(folder);
            }
        }
        save(&kept).and(outcome)
    }
}

fn untouched(path: &Path) -> String {
    format!("nothing was changed, because {} cannot be used", path.display())
}
