//! Live keys in files that one call both writes and stages, so that the disk does not show them yet.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use vetogate_effects::{Content, Effect, EffectKind, Run, WriteSource, keys_in};

use super::live_keys::{commit_hit, committing, new_key, written_texts};
use crate::judge::Judge;
use crate::layout::Located;

impl Judge<'_> {
    pub(crate) fn keys_in_staged_writes(&mut self) {
        // What later commands stage by name, and those that commit all tracked files.
        let (mut staged, mut whole) = (BTreeMap::<&Path, &Effect>::new(), BTreeMap::new());
        let mut added = BTreeMap::<PathBuf, &Effect>::new();
        for effect in self.effects.iter().rev() {
            match &effect.kind {
                // Git lists only what is on the disk now, so its folders are taken whole.
                EffectKind::Run(run) => added.extend(added_by(run, effect).map(|it| (it, effect))),
                EffectKind::Commit(paths) => {
                    staged.extend(paths.iter().map(|path| (path.as_path(), effect)));
                }
                EffectKind::CommitChanges { root, with_unstaged: true } => {
                    whole.insert(root.as_path(), effect);
                }
                EffectKind::Write { target, content, .. } => {
                    let path = target.path.as_path();
                    let as_tracked = || {
                        let commit = path.ancestors().find_map(|folder| whole.get(folder));
                        commit.filter(|_| self.facts.committed_text(path).is_some())
                    };
                    let in_folder = || path.ancestors().find_map(|folder| added.get(folder));
                    if let Some(&staging) = staged.get(path).or_else(in_folder).or_else(as_tracked)
                    {
                        self.keys_in_staged(effect, content, staging, &self.layout.locate(path));
                    }
                }
                _ => {}
            }
        }
    }

    fn keys_in_staged(&mut self, write: &Effect, content: &Content, add: &Effect, file: &Located) {
        let is_force = |word: &String| {
            word == "--force"
                || (word.starts_with('-') && !word.starts_with("--") && word.contains('f'))
        };
        let is_forced = self.runs_of(add).flat_map(|run| &run.words).any(is_force);
        let is_link = self.runs_of(write).any(|run| run.words.first().is_some_and(|it| it == "ln"));
        let committed = |path: &Path| self.facts.committed_text(path).unwrap_or_default();
        let name = match &write.origin.source {
            Some(WriteSource::File(from)) if !is_link => {
                let text = self.facts.text(from).unwrap_or_default();
                let earlier = || Some([committed(from), committed(&file.path)].join("\n"));
                new_key(keys_in(&text), file, earlier)
                    .filter(|_| is_forced || !self.would_be_ignored(&file.path))
            }
            // In a file that git does not ignore, the write itself has been stopped.
            _ if is_forced => {
                let keys = written_texts(write, content).into_iter().flat_map(keys_in);
                new_key(keys, file, || None).filter(|_| self.would_be_ignored(&file.path))
            }
            _ => None,
        };
        if let Some(name) = name {
            self.object(commit_hit(format!("puts {name} in {{}} into git")), committing(add, file));
        }
    }
}

/// The paths that a `git add` names. With `--all` alone that is every path.
fn added_by<'e>(run: &'e Run, effect: &'e Effect) -> impl Iterator<Item = PathBuf> + 'e {
    let names = match run.operands.as_slice() {
        [git, add, names @ ..] if git == "git" && add == "add" && !run.inert => Some(names),
        _ => None,
    };
    let takes_all = names.is_some_and(<[_]>::is_empty)
        && run.words.iter().any(|word| word == "-A" || word == "--all");
    let folder = Path::new(effect.origin.folder.as_deref().unwrap_or_default());
    let named = names.into_iter().flatten().map(|name| folder.join(name));
    named.chain(takes_all.then(|| "/".into()))
}
