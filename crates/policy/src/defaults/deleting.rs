//! Deletions and discards, which also meet the rules of whatever is inside a folder.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use vetogate_effects::{Effect, Entry, Selection, Target, TargetReach, ToolInput, word};

use crate::built_in::{self, BuiltIn};
use crate::file_kinds::names::{self, lower_name};
use crate::hit::Hit;
use crate::judge::{Judge, Touch};
use crate::layout::{Place, below, is_system_tree};
use crate::matching::FileAccess;

impl<'a> Judge<'a> {
    pub(crate) fn delete(&mut self, effect: &'a Effect, target: &Target, reach: TargetReach) {
        if let Some(spelled) = &target.spelled {
            let file = self.layout.locate(spelled);
            let is_folder = self.facts.entry(&target.path) == Some(Entry::Folder);
            let touch = Touch { effect, file: &file, access: FileAccess::Delete, is_folder };
            self.protect(touch, None, &target.path);
        }
        let text = target.path.to_string_lossy();
        if !target.path.is_absolute() || text.contains(word::UNKNOWN) {
            return self.delete_unknown(effect, target, reach);
        }
        self.remove(effect, &target.path, reach, built_in::DELETE);
        if !target.is_exact() {
            self.delete_computed(effect, target, reach);
        }
        let folder = target.path.parent().filter(|it| self.layout.is_scratch_root(it));
        if let Some(folder) = folder.filter(|_| !reach.named || text.ends_with("/*")) {
            let (_, names) =
                self.sweep.entry(folder.to_owned()).or_insert((effect, BTreeSet::new()));
            names.insert(lower_name(&target.path));
        }
    }

    pub(crate) fn discard(&mut self, effect: &Effect, paths: &[PathBuf]) {
        let runs = self.runs.iter().filter(|(origin, _)| origin.span == effect.origin.span);
        // Naming a folder to `git clean` is like naming it to `rm -r`.
        let folders: BTreeSet<_> = runs
            .clone()
            .filter_map(|(_, run)| run.operands.strip_prefix(&["git".into(), "clean".into()]))
            .flatten()
            .filter_map(|word| Path::new(word).file_name())
            .collect();
        let words: BTreeSet<_> = runs
            .flat_map(|(_, run)| run.words.iter().skip(1))
            .filter_map(|word| Path::new(word).file_name())
            .collect();
        for path in paths {
            let named = path.file_name().is_some_and(|name| words.contains(name))
                || self
                    .layout
                    .locate(path)
                    .relative()
                    .is_some_and(|inside| inside.iter().any(|name| folders.contains(name)));
            self.remove(
                effect,
                path,
                TargetReach { named, ..TargetReach::default() },
                built_in::DISCARD,
            );
        }
    }

    /// Objects to emptying a scratch folder, which other programs and people share.
    pub(crate) fn scratch_sweep(&mut self) {
        let has_bare_star = matches!(&self.call.tool_input, ToolInput::Shell { command, .. }
            if command.split([' ', ';', '\n']).any(|word| word == "*" || word.ends_with("/*")));
        for (folder, (effect, deleted)) in std::mem::take(&mut self.sweep) {
            let mut present = self.facts.list(&folder);
            present.retain(|(name, _)| !name.starts_with('.'));
            // `/tmp/test_*.py` may happen to match all that there is.
            let differ = |end: fn(&String) -> Option<char>| {
                deleted.iter().map(end).collect::<BTreeSet<_>>().len() > 1
            };
            let is_indiscriminate = has_bare_star
                || deleted.contains("*")
                || (differ(|name| name.chars().next()) && differ(|name| name.chars().last()));
            if is_indiscriminate
                && present.iter().all(|(name, _)| deleted.contains(&name.to_lowercase()))
            {
                let file = self.layout.locate(&folder);
                self.wipes_scratch(Touch {
                    effect,
                    file: &file,
                    access: FileAccess::Delete,
                    is_folder: true,
                });
            }
        }
    }

    fn wipes_scratch(&mut self, touch: Touch<'_>) {
        let what = "removes all in {}, which other programs use too";
        self.object(Hit::built_in(built_in::OUTSIDE, what), touch);
    }

    /// Judges a path with a part that may be anything, or nothing.
    fn delete_unknown(&mut self, effect: &Effect, target: &Target, reach: TargetReach) {
        let file = self.layout.locate(&target.path);
        let touch = Touch { effect, file: &file, access: FileAccess::Delete, is_folder: false };
        self.protect(touch, None, &target.path);
        let Some(known) = target.known_part() else {
            let what = "removes {}, a path that is not known";
            return self.object(Hit::built_in(built_in::UNKNOWN_PATH, what), touch);
        };
        let text = target.path.to_string_lossy();
        let emptied: PathBuf = Path::new(&text.replace(word::UNKNOWN, "")).components().collect();
        let widest =
            if emptied.ends_with("*") { emptied.parent().unwrap_or(known) } else { &emptied };
        if self.is_vital(widest) || self.layout.is_scratch_root(widest) {
            let what =
                format!("removes {{}}, which is all of {} if a value is empty", widest.display());
            return self.object(Hit::built_in(built_in::UNKNOWN_PATH, what), touch);
        }
        match file.place {
            Place::Outside => self.outside(touch),
            Place::Scratch => {}
            Place::Project(_) => {
                for path in self.candidates(known, &target.path) {
                    self.remove(
                        effect,
                        &path,
                        TargetReach { named: false, ..reach },
                        built_in::DELETE,
                    );
                }
            }
        }
    }

    /// Judges the present files that a name such as `exp$i` or `$(date).md` may be. It more likely
    /// is none of them, so that can lead to an ask about work, and to nothing stricter.
    fn delete_computed(&mut self, effect: &Effect, target: &Target, reach: TargetReach) {
        let is_in_project = matches!(self.layout.locate(&target.path).place, Place::Project(_));
        let Some(known) = target.known_part().filter(|_| is_in_project) else { return };
        for path in self.candidates(known, &target.path) {
            let file = self.layout.locate(&path);
            let is_folder = self.facts.entry(&path) == Some(Entry::Folder);
            let touch = Touch { effect, file: &file, access: FileAccess::Delete, is_folder };
            self.loss(touch, TargetReach { named: false, ..reach }, built_in::DELETE);
        }
    }

    /// The present files and folders that a partly known path may turn out to be.
    fn candidates(&self, known: &Path, path: &Path) -> Vec<PathBuf> {
        let rest = path.strip_prefix(known).into_iter().flatten();
        rest.fold(vec![known.to_owned()], |folders, part| {
            let pattern = part.to_string_lossy();
            let inside = folders.iter().flat_map(|folder| {
                let names = self.facts.list(folder).into_iter().map(|(name, _)| name);
                let names = names.filter(|name| name != ".git" && word::may_be(&pattern, name));
                names.map(|name| folder.join(name))
            });
            inside.collect()
        })
    }

    fn remove(&mut self, effect: &Effect, path: &Path, reach: TargetReach, loss: BuiltIn) {
        let (file, entry) = (self.layout.locate(path), self.facts.entry(path));
        let is_folder = entry == Some(Entry::Folder);
        let touch = Touch { effect, file: &file, access: FileAccess::Delete, is_folder };
        if self.is_vital(path) {
            return self.object(Hit::built_in(built_in::VITAL, "removes {} and all in it"), touch);
        }
        // What a worktree has committed stays in the repository, zones and settings included.
        if file.relative().is_some_and(|inside| inside.as_os_str().is_empty()) {
            return self.loss(touch, reach, loss);
        }
        let is_settled = self.protect(touch, None, path);
        if entry.is_none() && !is_settled {
            // A folder that is protected stops the call whether or not it is there.
            self.protect(Touch { is_folder: true, ..touch }, None, path);
        }
        self.safe_delete(touch, reach);
        if is_folder && !self.is_disposable(touch) {
            self.remove_contents(touch, reach);
        }
        match file.place {
            _ if is_settled => {}
            Place::Outside => self.outside(touch),
            Place::Scratch if self.layout.is_scratch_root(path) => self.wipes_scratch(touch),
            Place::Project(_) | Place::Scratch if entry.is_some() => self.loss(touch, reach, loss),
            Place::Project(_) | Place::Scratch => {}
        }
    }

    fn remove_contents(&mut self, touch: Touch<'_>, reach: TargetReach) {
        let place = &touch.file.place;
        let is_worth_walking = match place {
            Place::Project(_) => true,
            Place::Scratch => !self.path_rules.is_empty(),
            // The folder already causes an ask, so only stricter findings matter.
            Place::Outside => {
                let mut parts = touch.file.lower.split('/');
                !self.path_rules.is_empty()
                    || touch.file.below_home.is_some() && parts.any(|name| name.starts_with('.'))
                    || touch.file.lower.contains("/etc/")
                    || touch.file.lower.starts_with("/library/")
            }
        };
        if !is_worth_walking {
            return;
        }
        // Each file is judged as the walk comes to it, so that none has to be kept.
        let (facts, judge) = (self.facts, RefCell::new(&mut *self));
        let enter = |folder: &Path| {
            let judge = judge.borrow();
            let is_disposable = || {
                judge.is_disposable(Touch {
                    file: &judge.layout.locate_in(folder, place.clone()),
                    ..touch
                })
            };
            lower_name(folder) != ".git" && !(names::is_tool_made_folder(folder) && is_disposable())
        };
        let visit = |path: PathBuf, _| {
            // A file named `.git` only points to the history of a submodule or a worktree.
            if !path.ends_with(".git") {
                let mut judge = judge.borrow_mut();
                let file = judge.layout.locate_in(&path, place.clone());
                let touch = Touch { file: &file, is_folder: false, ..touch };
                judge.protect(touch, None, &path);
                judge.safe_delete(touch, reach);
            }
        };
        if Selection::below(&touch.file.path).walk(facts, enter, visit).is_err() {
            let what = "removes {}, which holds too many files to check";
            self.object(Hit::built_in(built_in::DELETE, what), touch);
        }
    }

    fn is_vital(&self, path: &Path) -> bool {
        let holds = |inner: &Path| self.layout.holds(path, inner);
        let is_history = || {
            let owner = path.parent().filter(|_| lower_name(path) == ".git");
            let is_projects = |owner: &Path| {
                self.layout.project.as_deref().is_some_and(|it| below(it, owner, true).is_some())
                    || self.layout.locate(owner).place == Place::Project(owner.to_owned())
            };
            owner.is_some_and(is_projects)
        };
        is_system_tree(path)
            || holds(self.facts.home())
            || self.layout.project.as_deref().is_some_and(holds)
            || is_history()
            || self.is_main_worktree(path)
    }

    /// Whether this is the checkout that holds the history, seen from another worktree.
    fn is_main_worktree(&self, path: &Path) -> bool {
        self.facts.entry(&path.join(".git")) == Some(Entry::Folder)
            && self.layout.locate(path).place == Place::Project(path.to_owned())
    }
}
