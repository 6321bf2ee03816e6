//! From a word to the path that the kernel would reach.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use vetogate_text::paths::without_firmlink;
use vetogate_text::spelling::folded;

use crate::analysis::Analysis;
use crate::limits::{MAX_LINKS, MAX_PATH_BYTES};
use crate::paths::{LastLink, absolute, is_descriptor, is_virtual, joined, step};
use crate::planned::Planned;
use crate::{Entry, Target, word};

/// A word that may lead to more paths than this may lead anywhere.
const MAX_TARGETS: usize = 16;
/// How many of the call's changes in a folder are searched for another spelling of a new name.
const MAX_SPELLINGS_TRIED: usize = 256;
/// How many folders are remembered as plain, and how far up a path one is looked for.
const MAX_PLAIN_FOLDERS: usize = 4096;
const NEAR_FOLDERS: usize = 8;

/// Where a word may lead. It has several targets if the call may have made or removed a link.
pub(crate) struct Resolved {
    /// The first is the one that is reached if every command so far has worked.
    pub targets: Vec<Target>,
    /// There is one target, and nothing is missing that a `..` steps out of.
    pub is_sure: bool,
}

/// A lookup that is under way.
struct PathLookup {
    reached: PathBuf,
    remaining: PathBuf,
    links: usize,
}

impl Analysis<'_> {
    pub fn resolve(&self, cwd: &str, word: &str, last_link: LastLink) -> Resolved {
        if !self.count((cwd.len() + word.len()) / 256) {
            return Resolved { targets: vec![Target::at(word::unknown())], is_sure: false };
        }
        let word = self.with_plain_holes(word);
        let follows_last = last_link == LastLink::Followed || word.ends_with('/');
        let spelled = joined(cwd, &word);
        let spelled = without_firmlink(&spelled).unwrap_or(spelled);
        // The kernel refuses such a path, so there is no name under which rules could see it.
        let spelled = Some(spelled).filter(|it| it.as_os_str().len() <= MAX_PATH_BYTES);
        let mut resolved = Resolved { targets: Vec::new(), is_sure: true };
        let mut pending = vec![self.start_lookup(absolute(cwd, &word))];
        for count in 0..=MAX_TARGETS {
            let Some(lookup) = pending.pop() else { break };
            let path = match count {
                MAX_TARGETS => word::unknown().into(),
                _ => self.follow_links(lookup, follows_last, &mut pending, &mut resolved.is_sure),
            };
            if !resolved.targets.iter().any(|target| target.path == path) {
                let spelled =
                    spelled.as_ref().filter(|it| it.as_os_str() != path.as_os_str()).cloned();
                resolved.targets.push(Target { path, spelled });
            }
        }
        resolved.is_sure &= resolved.targets.len() == 1;
        resolved
    }

    /// The target of a word if every command so far has worked.
    pub fn target(&self, cwd: &str, word: &str, last_link: LastLink) -> Target {
        let first = self.resolve(cwd, word, last_link).targets.into_iter().next();
        first.unwrap_or_else(|| Target::at(word::unknown()))
    }

    /// The path that opening `word` would reach.
    pub fn path(&self, cwd: &str, word: &str) -> PathBuf {
        self.target(cwd, word, LastLink::Followed).path
    }

    pub fn is_folder(&self, cwd: &str, word: &str) -> bool {
        self.entry(&self.path(cwd, word)) == Some(Entry::Folder)
    }

    /// All that a word may name, the latest first.
    pub fn states_of(&self, cwd: &str, word: &str, last_link: LastLink) -> Vec<Planned> {
        let Resolved { targets, is_sure } = self.resolve(cwd, word, last_link);
        let states = targets.iter().flat_map(|target| self.states(&target.path));
        states.chain((!is_sure).then_some(Planned::Missing)).collect()
    }

    /// The possible answers to whether a word names a folder.
    pub fn folder_or_not(&self, cwd: &str, word: &str, last_link: LastLink) -> Vec<bool> {
        let mut answers = Vec::new();
        for state in self.states_of(cwd, word, last_link) {
            let is_folder = state == Planned::Folder;
            answers.extend((!answers.contains(&is_folder)).then_some(is_folder));
        }
        answers
    }

    pub fn may_be_link(&self, cwd: &str, word: &str) -> bool {
        self.states_of(cwd, word, LastLink::Kept).iter().any(|it| matches!(it, Planned::Link(_)))
    }

    /// Skips the folders that an earlier lookup has gone straight through.
    fn start_lookup(&self, whole: PathBuf) -> PathLookup {
        let plain = self.plain_folders.borrow();
        let text = whole.to_str().filter(|_| !self.planned.has_links()).unwrap_or_default();
        let mut splits =
            text.rmatch_indices('/').take(NEAR_FOLDERS).map(|(place, _)| text.split_at(place));
        let known = splits.find_map(|(folder, rest)| {
            let rest = Some(rest.trim_start_matches('/'))
                .filter(|it| !it.is_empty() && !it.starts_with("./") && *it != ".")?;
            plain.contains(OsStr::new(folder)).then(|| (folder.into(), rest.into()))
        });
        let (reached, remaining) = known.unwrap_or((PathBuf::new(), whole));
        PathLookup { reached, remaining, links: 0 }
    }

    /// For a folder that the disk has under this very name.
    fn note_plain(&self, folder: &Path) {
        let mut plain = self.plain_folders.borrow_mut();
        let is_plain = |it: &Path| it.as_os_str() == "/" || plain.contains(it.as_os_str());
        if plain.len() < MAX_PLAIN_FOLDERS && folder.parent().is_some_and(is_plain) {
            plain.insert(folder.into());
        }
    }

    /// Finishes a lookup. Where it could go another way too, that one is added to `pending`.
    fn follow_links(
        &self,
        lookup: PathLookup,
        follows_last: bool,
        pending: &mut Vec<PathLookup>,
        is_sure: &mut bool,
    ) -> PathBuf {
        let PathLookup { reached: mut path, mut remaining, mut links } = lookup;
        let mut components = remaining.components();
        // Below what the disk lacks, only the call itself can have made a link.
        let mut is_on_disk = true;
        while let Some(component) = components.next() {
            if component == Component::ParentDir {
                is_on_disk = true;
                *is_sure &= self.is_surely(&path, Some(Entry::Folder));
            }
            step(&mut path, component);
            let is_worth_asking = is_on_disk || self.planned.has_links();
            let length = path.as_os_str().len();
            if length > MAX_PATH_BYTES || !self.count(usize::from(is_worth_asking) * length / 256) {
                return word::unknown().into();
            }
            let rest = components.as_path();
            // The data volume itself stands for `/` only as the last name.
            if let Some(usual) = without_firmlink(&path)
                && (usual.file_name().is_some() || rest.as_os_str().is_empty())
            {
                (path, is_on_disk) = (usual, true);
            }
            if matches!(component, Component::Normal(_)) && !is_virtual(&path) {
                self.respell(&mut path, is_on_disk);
            }
            let follows = is_worth_asking && matches!(component, Component::Normal(_))
                && (follows_last || !rest.as_os_str().is_empty())
                && links < MAX_LINKS
                // Resolving these links would give the hook's own descriptors and process, not the
                // command's.
                && !(is_virtual(&path) && (path.starts_with("/proc") || is_descriptor(&path)));
            let mut ways = if follows { self.links_at(&path, &mut is_on_disk) } else { Vec::new() }
                .into_iter();
            if follows
                && is_on_disk
                && ways.len() == 0
                && !rest.as_os_str().is_empty()
                && !self.planned.has_links()
            {
                self.note_plain(&path);
            }
            let first = ways.next().flatten();
            pending.extend(ways.map(|way| match way {
                Some(target) => PathLookup {
                    reached: path.parent().unwrap_or(&path).to_owned(),
                    remaining: target.join(rest),
                    links: links + 1,
                },
                None => PathLookup { reached: path.clone(), remaining: rest.to_owned(), links },
            }));
            if let Some(target) = first {
                // Each further link costs more, which keeps a pattern over looping links short.
                self.count(links + rest.as_os_str().len() / 64);
                (links, is_on_disk) = (links + 1, true);
                path.pop();
                remaining = target.join(rest);
                components = remaining.components();
            } else if is_virtual(&path) && path.starts_with("/proc") && leaves_proc(&path) {
                is_on_disk = true;
                path = if path.ends_with("root") { "/".into() } else { word::unknown().into() };
            }
        }
        path
    }

    /// Gives the last name the spelling that the disk has for it, or that the call gave it earlier.
    fn respell(&self, path: &mut PathBuf, may_be_on_disk: bool) {
        if !word::is_known(&path.to_string_lossy()) {
            return;
        }
        let name = match may_be_on_disk && self.facts.entry(path).is_some() {
            true => self.facts.stored_name(path),
            false => self.planned_name(path),
        };
        name.into_iter().for_each(|name| path.set_file_name(name));
    }

    fn planned_name(&self, path: &Path) -> Option<OsString> {
        let (folder, name) = (path.parent()?, path.file_name()?.to_string_lossy());
        if self.planned.changes() == 0 || !self.facts.ignores_case(folder) {
            return None;
        }
        let (start, wanted) = (format!("{}/", folder.display()), folded(&name));
        let is_alike = |other: &&str| match other.is_ascii() {
            true => other.eq_ignore_ascii_case(&wanted),
            false => folded(other) == wanted,
        };
        let changed = self.planned.starting_with(&start).take(MAX_SPELLINGS_TRIED);
        changed.filter_map(|it| it.get(start.len()..)).find(is_alike).map(Into::into)
    }

    /// Where a link at this path may lead, with `None` if it may be no link. Empty if it is none.
    fn links_at(&self, path: &Path, is_on_disk: &mut bool) -> Vec<Option<PathBuf>> {
        let is_known = word::is_known(&path.to_string_lossy());
        let on_disk = (is_known && *is_on_disk).then(|| self.facts.entry(path)).flatten();
        *is_on_disk = on_disk.is_some();
        let mut ways = Vec::new();
        if on_disk == Some(Entry::Link) || self.planned.has_links() {
            for state in self.states_over(path, || on_disk) {
                let way = if let Planned::Link(target) = state { Some(target) } else { None };
                ways.extend((!ways.contains(&way)).then_some(way));
            }
        }
        // Two names with holes in them may differ, though they look alike.
        if !is_known && !ways.is_empty() {
            ways.retain(Option::is_some);
            ways.insert(0, None);
        }
        ways
    }
}

/// `/proc/PID/root` and `/proc/PID/cwd` lead back into the file system.
fn leaves_proc(path: &Path) -> bool {
    path.iter().count() == 4 && (path.ends_with("root") || path.ends_with("cwd"))
}
