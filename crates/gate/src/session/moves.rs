//! Where a session has moved files to, so that work stays work in `build` or `/tmp`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use vetogate_effects::{Effect, EffectKind, Moved, WriteSource, word};

use super::calls::{Mentions, each_call, holds_text};
use super::lines::Step;

const MOVED: &str = r#"{"moved":"#;
const REMOVED: &str = r#"{"removed":"#;

/// What the effects move, or copy and then remove.
pub fn moves_in(effects: &[Effect]) -> Vec<Step> {
    let (mut moves, mut copies, mut removed) = (Vec::new(), Vec::new(), BTreeSet::new());
    // The first write of a move is to the file or folder that takes the place of its source.
    let mut destination = None;
    for effect in effects {
        match &effect.kind {
            EffectKind::Run(_) => destination = None,
            EffectKind::Write { target, reach, .. } if reach.placed => {
                destination.get_or_insert(&target.path);
                if let Some(WriteSource::File(from)) = &effect.origin.source {
                    copies.push((&**from, &*target.path));
                }
            }
            EffectKind::Delete { target, reach } if reach.placed => {
                moves.extend(destination.take().map(|to| (&*target.path, &**to)));
            }
            EffectKind::Delete { target, reach } if reach.saved => {
                removed.insert(&*target.path);
            }
            _ => {}
        }
    }
    copies
        .retain(|(from, _)| !removed.is_empty() && from.ancestors().any(|it| removed.contains(it)));
    moves.into_iter().chain(copies).filter_map(|(from, to)| known_move(from, to)).collect()
}

/// A name that is not known may be any in its folder.
fn known_move(from: &Path, to: &Path) -> Option<Step> {
    let is_known = |path: &Path| word::is_known(&path.to_string_lossy());
    if is_known(from) && is_known(to) {
        return Some(Step::Moved { from: from.to_owned(), to: to.to_owned() });
    }
    (from.is_absolute() && from.file_name() == to.file_name()).then_some(())?;
    known_move(from.parent()?, to.parent()?)
}

/// For each file or folder that was moved, the path that it had first.
#[derive(Default)]
pub struct Moves(BTreeMap<PathBuf, PathBuf>);

impl Moves {
    pub fn read(journal: &Path) -> io::Result<Self> {
        let mut moves = Self::default();
        if holds_text(journal, MOVED.as_bytes())? {
            let wanted = Mentions::of_texts(&[MOVED, REMOVED]);
            each_call(&[journal.to_owned()], &wanted, |(begin, end)| {
                if begin.asked.is_none() || end.is_some() {
                    moves.apply(begin.plan.steps);
                }
            })?;
        }
        Ok(moves)
    }

    /// What was moved to this path or below it.
    pub fn at(&self, path: &Path) -> Vec<Moved> {
        let holder = path.ancestors().skip(1).find_map(|folder| {
            let from = self.0.get(folder)?.join(path.strip_prefix(folder).ok()?);
            Some(Moved { from, to: path.to_owned() })
        });
        let below = self.0.range(path.to_owned()..).take_while(|(to, _)| to.starts_with(path));
        let below = below.map(|(to, from)| Moved { from: from.clone(), to: to.clone() });
        holder.filter(|_| !self.0.contains_key(path)).into_iter().chain(below).collect()
    }

    fn apply(&mut self, steps: Vec<Step>) {
        // A plan lists its removals last, also those that made room for a move.
        let mut placed = BTreeSet::new();
        for step in steps {
            match step {
                Step::Moved { from, to } => {
                    let itself = Moved { from: from.clone(), to: from.clone() };
                    for earlier in [itself].into_iter().chain(self.at(&from)) {
                        self.0.remove(&earlier.to);
                        let rest = earlier.to.strip_prefix(&from).into_iter().flatten();
                        let place: PathBuf = to.iter().chain(rest).collect();
                        placed.insert(place.clone());
                        self.0.insert(place, earlier.from);
                    }
                }
                Step::Removed(path) => {
                    for gone in self.at(&path).iter().filter(|it| !placed.contains(&it.to)) {
                        self.0.remove(&gone.to);
                    }
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is below `/p/b` after calls with these steps, in the form in which they are stored.
    fn moved_after(calls: &[&str]) -> Vec<String> {
        let journal = tempfile::NamedTempFile::new().unwrap();
        let line = |steps| {
            let plan = format!(r#"{{"may_make_files":false,"steps":[{steps}]}}"#);
            format!(r#"{{"begin.1":{{"call":"c","at":1,"plan":{plan}}}}}"#) + "\n"
        };
        std::fs::write(&journal, calls.iter().map(line).collect::<String>()).unwrap();
        let moved = Moves::read(journal.path()).unwrap().at(Path::new("/p/b"));
        moved.iter().map(|it| format!("{} {}", it.from.display(), it.to.display())).collect()
    }

    #[test]
    fn a_file_is_followed_from_its_first_path_until_it_is_removed() {
        let into_a = r#"{"moved":{"from":"/p/notes","to":"/p/a/notes"}},{"removed":"/p/notes"}"#;
        let all_of_a = r#"{"moved":{"from":"/p/a","to":"/p/b"}},{"removed":"/p/a"}"#;
        let one_file = r#"{"moved":{"from":"/p/a/notes/x","to":"/p/b/y"}},{"removed":"/p/b"}"#;
        assert_eq!(moved_after(&[into_a, all_of_a]), ["/p/a /p/b", "/p/notes /p/b/notes"]);
        assert_eq!(moved_after(&[into_a, one_file]), ["/p/notes/x /p/b/y"]);
        assert!(moved_after(&[into_a, all_of_a, r#"{"removed":"/p"}"#]).is_empty());
    }
}
