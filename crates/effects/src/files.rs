//! Reading, writing and deleting the files that words name.

use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::paths::{LastLink, is_raw_device, is_stream};
use crate::planned::Planned;
use crate::stream::Stream;
use crate::word::{self, UNKNOWN};
use crate::{
    Act, Content, EffectKind, Entry, FileState, MAX_WALK_ENTRIES, Origin, Reach, Search, Selection,
    Source, Target,
};

const OWN_PROGRAMS: [&str; 2] = ["vetogate", "vetogate-hook"];

impl Analysis<'_> {
    /// Shows or copies a file, or all files in a folder. Gives the contents.
    pub fn read(&mut self, cwd: &str, word: &str) -> Stream {
        if let Some(files) = self.selection(word).cloned() {
            self.read_all(files);
            return Stream::unknown();
        }
        let target = self.target(cwd, word, LastLink::Followed);
        let contents = self.contents(&target.path);
        if self.entry(&target.path) == Some(Entry::Folder) {
            self.read_all(Selection::below(target.path));
        } else if !word.is_empty() && !is_stream(&target.path) {
            self.emit(EffectKind::Read(target));
        }
        contents
    }

    fn read_all(&mut self, files: Selection) {
        self.emit(EffectKind::Search(Search { files, pattern: None, exclude_option: None }));
    }

    pub fn write(&mut self, cwd: &str, word: &str, content: Content) {
        for (target, reach) in self.open(cwd, word) {
            self.write_target(target, content.clone(), reach);
        }
    }

    /// Replaces a file's contents with a stream, or adds the stream to them.
    pub fn write_stream(&mut self, cwd: &str, word: &str, stream: &Stream, appends: bool) {
        for (target, reach) in self.open(cwd, word) {
            self.write_stream_to(target, stream, appends, reach);
        }
    }

    pub fn write_stream_to(
        &mut self,
        target: Target,
        stream: &Stream,
        appends: bool,
        reach: Reach,
    ) {
        let text = Some(stream.words_text()).filter(|text| word::is_known(text));
        let (content, after) = match self.entry(&target.path) {
            _ if !appends => (Content::Whole(text), stream.clone()),
            None => (Content::Appended(text), stream.clone()),
            Some(_) => {
                (Content::Appended(text), self.contents(&target.path).followed_by(stream.clone()))
            }
        };
        let source = match stream {
            Stream::File(path) => Some(Source::File(path.clone())),
            Stream::Text(text) if !word::is_known(text) => Some(Source::Partly(text.clone())),
            _ => None,
        };
        self.fed_by(source, |it| {
            it.write_leaving(target, content, reach, Some(Planned::File(after)))
        });
    }

    /// Records writes whose text comes from `source`.
    pub fn fed_by(&mut self, source: Option<Source>, write: impl FnOnce(&mut Self)) {
        match source {
            Some(_) => self.at(Origin { source, ..Origin::clone(&self.origin) }, write),
            None => write(self),
        }
    }

    pub fn write_target(&mut self, target: Target, content: Content, reach: Reach) {
        let after = match &content {
            Content::Whole(text) => Some(text.clone().map_or_else(Stream::unknown, Stream::Text)),
            Content::Touched if self.entry(&target.path).is_none() => Some(Stream::empty()),
            _ => None,
        };
        self.write_leaving(target, content, reach, after.map(Planned::File));
    }

    /// Records a write, and what is at the path after it, if that changes.
    pub fn write_leaving(
        &mut self,
        target: Target,
        content: Content,
        reach: Reach,
        after: Option<Planned>,
    ) {
        if is_stream(&target.path) || self.overlooks(&target) {
            return;
        }
        let entry = self.entry(&target.path);
        if entry == Some(Entry::BlockDevice) || is_raw_device(&target.path) {
            return self.act(Act::Device, format!("writes the raw device {target}"));
        }
        if let Some(after) = after.filter(|_| entry != Some(Entry::Folder)) {
            self.plan(&target.path, after);
        }
        self.emit(EffectKind::Write { target, content, reach });
    }

    pub fn make_folder(&mut self, cwd: &str, word: &str) {
        let target = self.target(cwd, word, LastLink::Followed);
        let path = target.path.clone();
        let missing = path.ancestors().take_while(|folder| self.entry(folder).is_none());
        let missing: Vec<&Path> = missing.collect();
        if !word.is_empty() {
            self.write_leaving(
                target,
                Content::Touched,
                Reach { named: true, ..Reach::default() },
                None,
            );
            missing.into_iter().for_each(|folder| self.plan(folder, Planned::Folder));
        }
    }

    pub fn delete(&mut self, cwd: &str, word: &str) {
        for (target, reach) in self.targets(cwd, word, LastLink::Kept) {
            self.delete_target(target, reach);
        }
    }

    pub fn delete_target(&mut self, target: Target, reach: Reach) {
        if !self.overlooks(&target) {
            self.plan(&target.path, Planned::Removed);
            self.emit(EffectKind::Delete { target, reach });
        }
    }

    pub fn plan(&mut self, path: &Path, planned: Planned) {
        if !self.mode.contained && !self.mode.guessed && !is_stream(path) {
            self.planned.put(path, planned);
        }
    }

    /// In a project's script, a path that could be anywhere is one of the things not understood.
    fn overlooks(&self, target: &Target) -> bool {
        self.mode.lenient && !target.path.is_absolute()
    }

    /// The files that opening a word would reach.
    pub fn open(&mut self, cwd: &str, word: &str) -> Vec<(Target, Reach)> {
        self.targets(cwd, word, LastLink::Followed)
    }

    /// The paths that a word stands for.
    pub fn targets(&mut self, cwd: &str, word: &str, last_link: LastLink) -> Vec<(Target, Reach)> {
        let (words, named) = match self.selection(word).cloned() {
            Some(files) => {
                let paths = self.select(&files, |_| true).into_iter();
                (paths.map(|path| path.to_string_lossy().into_owned()).collect(), false)
            }
            None if word.is_empty() => return Vec::new(),
            None => (vec![word.to_owned()], !self.globbed.contains(word)),
        };
        let reached = |word: &String| {
            let target = self.target(cwd, word, last_link);
            let saved = self.planned.is_saved(&target.path) || self.is_saved_in_git(&target.path);
            (target, Reach { named, saved, placed: false })
        };
        words.iter().map(reached).collect()
    }

    /// Where the inherited `PATH` has a program of this name.
    pub fn installed(&self, name: &str) -> Option<PathBuf> {
        let folders = self.facts.variable("PATH")?;
        let mut paths = folders.split(':').map(|folder| Path::new(folder).join(name));
        paths.find(|path| path.is_absolute() && self.facts.entry(path).is_some())
    }

    /// Walks a selection. For a tree as large as the home, the root stands for all in it.
    pub fn select(&mut self, files: &Selection, enter: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let is_vast = self.facts.home().starts_with(&files.root) && files.max_depth.is_none();
        if is_vast || self.entry(&files.root) != Some(Entry::Folder) {
            // A search by name may be aimed at Vetogate itself.
            let own = OWN_PROGRAMS
                .iter()
                .filter(|name| !files.names.is_empty() && files.takes_name(name));
            let own = own.filter_map(|name| self.installed(name));
            let own =
                own.filter(|path| path.starts_with(&files.root) && files.takes(path, Entry::File));
            return own.chain([files.root.join(format!("{UNKNOWN}{}", word::FRAGMENT))]).collect();
        }
        let repository = self.facts.repository(&files.root).filter(|_| files.skips_ignored);
        let changes = repository.and_then(|repository| self.facts.changes(&repository.root));
        let ignored = changes.iter().flat_map(|changes| changes.iter());
        let ignored: std::collections::BTreeSet<&Path> =
            ignored.filter(|it| it.state == FileState::Ignored).map(|it| &*it.path).collect();
        let mut paths = Vec::new();
        let walked = files.walk(
            self.facts,
            |folder| enter(folder) && !ignored.contains(folder),
            |path, _| paths.extend((!ignored.contains(&*path)).then_some(path)),
        );
        paths.extend(self.planned_in(files));
        if walked.is_err() {
            self.give_up(format!("reaches more than {MAX_WALK_ENTRIES} files"));
        }
        self.keep_subset(files, &mut paths);
        if self.spend(paths.len()) { paths } else { Vec::new() }
    }
}
