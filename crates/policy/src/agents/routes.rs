//! Indirect ways to read a private file, such as moving it or passing it to an unknown program.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use vetogate_effects::{
    Content, Effect, EffectKind, Entry, FileSearch, Kinds, MAX_LINKS, MAX_PATH_BYTES, Run,
    Selection, Target, ToolInput, is_builtin, word,
};
use vetogate_text::{listed, paths};

use super::reading::SEARCHES;
use crate::file_kinds::names::is_dependency_folder;
use crate::judge::{Judge, Touch};
use crate::matching::FileAccess;

/// Programs that show no contents, or whose every read the analysis reports.
const NAMES_ONLY: &str = "basename chmod dirname du echo fd find git ls mkdir printf readlink realpath \
    rm rmdir stat tee test touch tree";
const SEARCHERS: &str = "ack ag egrep fgrep grep rg";

/// The file access that the analysis already reported, by command number.
#[derive(Default)]
struct Accounted<'e> {
    searching: HashSet<Option<&'e usize>>,
    touched: HashSet<(Option<&'e usize>, &'e Path)>,
    /// The folders that `find` starts from.
    listed: BTreeSet<&'e str>,
    /// For each argument, the last program that receives it, since wrappers only pass arguments on.
    takers: HashMap<(Option<&'e usize>, &'e str), &'e Run>,
}

impl<'e> Accounted<'e> {
    fn of(effects: &'e [Effect]) -> Self {
        let mut all = Self::default();
        for Effect { kind, origin } in effects {
            let command = origin.commands.last();
            match kind {
                EffectKind::Search(_) => all.searching.extend([command]),
                EffectKind::Read(target)
                | EffectKind::Write { target, .. }
                | EffectKind::Delete { target, .. } => {
                    all.touched.insert((command, &target.path));
                }
                EffectKind::Run(run) => {
                    if let Some(("find", rest)) =
                        run.words.split_first().map(|(it, rest)| (it.as_str(), rest))
                    {
                        all.listed.extend(
                            rest.iter().map(String::as_str).take_while(|it| !it.starts_with('-')),
                        );
                    }
                    for command in origin.commands.iter().map(Some).chain([command]) {
                        all.takers.extend(run.words.iter().map(|word| ((command, &**word), run)));
                    }
                }
                _ => {}
            }
        }
        all
    }
}

impl Judge<'_> {
    pub(super) fn indirect_reads(&mut self, effects: &[Effect]) {
        for effect in effects {
            if let (EffectKind::Run(run), true) = (&effect.kind, self.watches_reads()) {
                self.git_history(effect, run);
                self.own_command(effect, run);
            }
        }
        if !self.policy.has_private_tier() {
            return;
        }
        // A host's search of one file has no effect unless it shows lines.
        if let ToolInput::Search { path, shows_lines: false, .. } = &self.call.tool_input {
            let path = self.followed(&self.call.cwd.join(path));
            let effect =
                Effect { kind: EffectKind::Read(Target::at(&path)), origin: Default::default() };
            self.reach(&effect, &path, SEARCHES);
        }
        let accounted = Accounted::of(effects);
        for effect in effects {
            match &effect.kind {
                EffectKind::Run(run) => self.arguments(effect, run, &accounted),
                EffectKind::Search(search) => {
                    self.git_folder(effect, search);
                    self.links_below(effect, search);
                }
                // Editing tools show the lines around a change, and a hard link counts as an edit.
                EffectKind::Write {
                    target,
                    content: Content::Substituted(_) | Content::Edited,
                    ..
                } if self.facts.entry(&target.path) == Some(Entry::File) => {
                    self.reach(effect, &target.path, "edits the private file {}");
                }
                EffectKind::Delete { target, reach } if reach.saved => {
                    self.moved(effect, &target.path)
                }
                _ => {}
            }
        }
    }

    /// Counts as showing `path`, if that is private.
    pub(super) fn reach(&mut self, effect: &Effect, path: &Path, what: &str) {
        let (file, is_folder) =
            (self.layout.locate(path), self.facts.entry(path) == Some(Entry::Folder));
        if self.is_private(&file, is_folder) {
            self.show_private(
                Touch { effect, file: &file, access: FileAccess::Read, is_folder },
                what,
            );
        }
    }

    /// Moving a folder takes the private files in it along.
    fn moved(&mut self, effect: &Effect, path: &Path) {
        let (facts, what) = (self.facts, "moves the private file {}");
        self.reach(effect, path, what);
        // The rules on deleting object to a folder that is too large to walk.
        let _ = Selection::below(path)
            .walk(facts, is_own_folder, |path, _| self.reach(effect, &path, what));
    }

    /// A program that is handed a private path is taken to read it.
    fn arguments(&mut self, effect: &Effect, run: &Run, accounted: &Accounted<'_>) {
        let Some((program, arguments)) = run.words.split_first() else { return };
        let is_own = program == "vetogate"
            && arguments.first().is_some_and(|it| listed("explain sanitize", it));
        if run.inert
            || (!run.by_path && (listed(NAMES_ONLY, program) || is_builtin(program)))
            || is_own
        {
            return;
        }
        let command = effect.origin.commands.last();
        let is_searched = accounted.searching.contains(&command);
        if !is_searched && arguments.iter().any(|it| !word::is_known(it)) {
            self.listed_for(effect, accounted);
        }
        let searched: HashSet<_> = run
            .operands
            .iter()
            .skip(2)
            .filter(|_| listed(SEARCHERS, program))
            .map(String::as_str)
            .collect();
        for argument in arguments {
            let value = argument.split_once('=').map_or(&**argument, |(_, value)| value);
            let path = self.followed(&self.folder_of(effect).join(value.trim_start_matches('@')));
            // The bare word `private` is more often a setting or a pattern than the folder.
            let is_path = value.contains('/') || value == "." || searched.contains(value);
            let counts = match self.facts.entry(&path) {
                Some(Entry::Folder) => is_path && !is_searched,
                Some(_) => !is_searched,
                None => is_path && !word::is_known(value),
            };
            let taker = accounted.takers.get(&(command, argument.as_str()));
            let is_passed_on = taker.is_some_and(|it| !std::ptr::eq(*it, run));
            if counts && !is_passed_on && !accounted.touched.contains(&(command, path.as_path())) {
                self.reach(
                    effect,
                    &path,
                    &format!("hands the private file {{}} to `{}`", word::display(program)),
                );
            }
        }
    }

    /// An unknown argument may be any name that a `find` in the same call searches for.
    fn listed_for(&mut self, effect: &Effect, accounted: &Accounted<'_>) {
        for folder in &accounted.listed {
            let path = self.followed(&self.folder_of(effect).join(folder));
            self.reach(effect, &path, "hands the private files in {} to a program");
        }
    }

    /// A search that follows links also takes in what they lead to.
    fn links_below(&mut self, effect: &Effect, search: &FileSearch) {
        if !self.runs_of(effect).any(follows_links) {
            return;
        }
        let mut links = Vec::new();
        let all = Selection {
            kinds: Kinds::Both,
            names: Vec::new(),
            containing: None,
            ..search.files.clone()
        };
        // The search itself objects to a folder that is too large to walk.
        let _ = all.walk(self.facts, is_own_folder, |path, entry| {
            links.extend((entry == Entry::Link).then_some(path))
        });
        for root in links.iter().map(|link| self.followed(link)).collect::<Vec<_>>() {
            if self.facts.entry(&root) == Some(Entry::Folder) {
                self.search(
                    effect,
                    &FileSearch {
                        files: Selection { root, ..search.files.clone() },
                        ..search.clone()
                    },
                );
            } else {
                self.reach(effect, &root, "follows a link to the private file {}");
            }
        }
    }

    pub(super) fn folder_of(&self, effect: &Effect) -> PathBuf {
        effect.origin.folder.as_deref().map_or_else(|| self.call.cwd.clone(), PathBuf::from)
    }

    /// An absolute path with its links followed.
    pub(super) fn followed(&self, path: &Path) -> PathBuf {
        let parts =
            |path: &Path| -> Vec<PathBuf> { path.iter().rev().map(PathBuf::from).collect() };
        let (mut done, mut left, mut links) = (PathBuf::new(), parts(path), 0);
        while let Some(part) = left.pop() {
            for component in part.components() {
                paths::step(&mut done, component);
            }
            let may_be_link = links < MAX_LINKS && done.as_os_str().len() <= MAX_PATH_BYTES;
            if let Some(target) = may_be_link.then(|| self.facts.link_target(&done)).flatten() {
                done.pop();
                left.extend(parts(&target));
                links += 1;
            }
        }
        done
    }
}

fn is_own_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name != ".git" && !is_dependency_folder(&name)
}

fn follows_links(run: &Run) -> bool {
    let Some((program, arguments)) = run.words.split_first() else { return false };
    let letters: &[char] = match program.as_str() {
        "diff" | "scp" | "zip" => return true,
        "grep" | "egrep" | "fgrep" => &['R', 'S'],
        "tar" => &['h'],
        "ag" => &['f'],
        _ => &['L'],
    };
    let is_option = |(index, word): (usize, &String)| match word.strip_prefix("--") {
        Some(name) => ["follow", "dereference", "copy-"].iter().any(|it| name.starts_with(it)),
        None => {
            (word.starts_with('-') || (index == 0 && program == "tar")) && word.contains(letters)
        }
    };
    arguments.iter().enumerate().any(is_option)
}
