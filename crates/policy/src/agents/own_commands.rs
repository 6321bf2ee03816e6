//! Vetogate's own commands that quote the files which they are given.

use std::path::{Path, PathBuf};

use vetogate_effects::{Effect, Entry, Run};

use crate::judge::{Judge, Touch};
use crate::matching::FileAccess;

impl Judge<'_> {
    pub(super) fn own_command(&mut self, effect: &Effect, run: &Run) {
        for path in self.quoted_by(effect, run) {
            let path = self.followed(&path);
            let (file, entry) = (&self.layout.locate(&path), self.facts.entry(&path));
            let is_folder = entry == Some(Entry::Folder);
            if entry.is_some() {
                self.show(Touch { effect, file, access: FileAccess::Read, is_folder });
            }
        }
    }

    fn quoted_by(&self, effect: &Effect, run: &Run) -> Vec<PathBuf> {
        let words: Vec<_> = run.words.iter().map(String::as_str).collect();
        let below = |folder: &Path, names: Vec<&str>| {
            names.into_iter().map(|name| folder.join(name)).collect()
        };
        match (words.as_slice(), &self.layout.project) {
            // The request shows the lines around the change.
            (["vetogate", "propose", rest @ ..], Some(root)) => {
                let apart = rest.windows(2).filter_map(|pair| match pair {
                    ["--target", name] => Some(*name),
                    _ => None,
                });
                let joined = rest.iter().filter_map(|word| word.strip_prefix("--target="));
                below(root, apart.chain(joined).collect())
            }
            (["vetogate", "check" | "review", rest @ ..], _) => {
                below(&self.folder_of(effect), rest.to_vec())
            }
            _ => Vec::new(),
        }
    }
}
