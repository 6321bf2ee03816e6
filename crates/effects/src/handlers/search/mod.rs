//! `grep` and its kin. Their descriptions give each shared option GNU grep's long name.

mod fd;
mod filter;
mod pattern;
mod tools;

pub(super) use fd::fd;

use std::collections::BTreeMap;
use std::path::PathBuf;

use self::tools::SearchTool;
use crate::analysis::{Analysis, Process};
use crate::catalogue::Args;
use crate::paths::{LastLink, is_stream};
use crate::stream::Stream;
use crate::{EffectKind, Entry, FileSearch, Selection, word};

/// One search.
struct Searcher<'s, 'a> {
    analysis: &'s mut Analysis<'a>,
    args: &'s Args<'s>,
    process: &'s Process,
    tool: SearchTool,
    /// What a line must match. `None` if that cannot be said.
    pattern: Option<String>,
}

/// Where a search looks.
enum SearchRoot {
    Tree(Selection),
    File(String),
}

pub(super) fn search(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    let tool = SearchTool::named(args.name);
    let (patterns, operands) = patterns_and_files(args);
    let pattern = pattern::translate(&patterns, tool.dialect(args), args);
    let mut searcher = Searcher { analysis, args, process, tool, pattern };
    if operands == ["-"] || (operands.is_empty() && tool.reads_input(args, &process.stdin)) {
        return searcher.filter(&patterns);
    }
    let places = searcher.places(&operands);
    let shows_values = searcher.shows_values(&patterns);
    if !shows_values && !args.has("--files") {
        places.iter().for_each(|place| searcher.probe(place));
    }
    if args.has("--files-with-matches --files-without-match --files") {
        return searcher.names(places);
    }
    if shows_values {
        if searcher.analysis.mode.remote {
            let is_recursive = tool != SearchTool::Grep || args.has("--recursive");
            searcher.analysis.note_remote_search(&patterns, &operands, is_recursive);
        }
        places.into_iter().for_each(|place| searcher.show(place));
    }
    Stream::unknown()
}

fn patterns_and_files<'w>(args: &Args<'w>) -> (Vec<&'w str>, Vec<&'w str>) {
    let mut operands: Vec<&str> = args.operands().collect();
    let mut patterns: Vec<&str> = args.values("--regexp").collect();
    if patterns.is_empty() && !args.has("--file --files") && !operands.is_empty() {
        patterns.push(operands.remove(0));
    }
    (patterns, operands)
}

/// What a line must match, in the syntax of `regex-lite`.
pub(crate) fn line_pattern(args: &Args<'_>) -> Option<String> {
    let dialect = SearchTool::named(args.name).dialect(args);
    pattern::translate(&patterns_and_files(args).0, dialect, args)
}

/// Whether it may show lines that do not match. `grep -2` does, and so does `git grep -W`.
pub(crate) fn shows_context(args: &Args<'_>) -> bool {
    let is_count = |word: &String| {
        word.strip_prefix('-')
            .is_some_and(|it| !it.starts_with('m') && it.contains(char::is_numeric))
    };
    args.has("--after-context --before-context --context --passthru -A -B -C -W -p")
        || args.has("--after --before --function-context --show-function")
        || args.words.iter().any(is_count)
}

impl Searcher<'_, '_> {
    fn places(&self, operands: &[&str]) -> Vec<SearchRoot> {
        let cwd = &self.process.cwd;
        if self.tool == SearchTool::Git {
            return self.git_places(operands);
        }
        let mut places = Vec::new();
        for operand in if operands.is_empty() { &["."] } else { operands } {
            let path = self.analysis.path(cwd, operand);
            if let Some(files) = self.analysis.selection(operand) {
                places.push(SearchRoot::Tree(files.clone()));
            } else if self.analysis.entry(&path) == Some(Entry::Folder) {
                let trees = self.tool.trees(self.args, path, matches!(*operand, "." | "./"));
                places.extend(trees.into_iter().map(SearchRoot::Tree));
            } else if self.tool.takes_file(self.args, word::base_name(operand)) {
                places.push(SearchRoot::File((*operand).to_owned()));
            }
        }
        places
    }

    /// Before a `--`, what is not there and is no glob is a revision.
    fn git_places(&self, operands: &[&str]) -> Vec<SearchRoot> {
        let (cwd, after) = (&self.process.cwd, self.args.split_at_dashes().1);
        let entry = |word: &str| self.analysis.entry(&self.analysis.path(cwd, word));
        let is_path = |word: &&str| match after {
            Some(paths) => paths.iter().any(|path| path == word),
            None => word.contains(['*', ':']) || entry(word).is_some(),
        };
        let paths: Vec<&str> = operands.iter().copied().filter(is_path).collect();
        let all = self.tool.trees(self.args, self.analysis.path(cwd, "."), true).into_iter();
        let trees = all.flat_map(|all| self.analysis.narrowed_by_pathspecs(all, cwd, &paths));
        let named = paths.iter().filter(|path| {
            !path.contains(['*', ':']) && word::is_known(path) && entry(path) != Some(Entry::Folder)
        });
        trees
            .map(SearchRoot::Tree)
            .chain(named.map(|&path| SearchRoot::File(path.to_owned())))
            .collect()
    }

    fn shows_values(&self, patterns: &[&str]) -> bool {
        let shows_names = self.args.has("--only-matching")
            && !self.is_inverted()
            && matches!(patterns, [only] if pattern::stops_at_equals(only));
        !(shows_names
            || self.args.has("--quiet --count --files-with-matches --files-without-match"))
    }

    fn is_inverted(&self) -> bool {
        self.args.has("--invert-match --passthru")
    }

    fn probe(&mut self, place: &SearchRoot) {
        if let SearchRoot::Tree(files) = place {
            let (files, pattern) = (files.clone(), self.pattern.clone());
            self.analysis.emit(EffectKind::Probe(Box::new(FileSearch {
                files,
                pattern,
                with_context: false,
                exclude_option: None,
            })));
        }
    }

    /// Lines of context come only from a file with a match, so they widen nothing.
    fn show(&mut self, place: SearchRoot) {
        let kind = match place {
            SearchRoot::Tree(files) => EffectKind::Search(Box::new(FileSearch {
                files,
                pattern: self.pattern.clone().filter(|_| !self.is_inverted()),
                with_context: shows_context(self.args),
                exclude_option: Some(self.tool.exclude_option()),
            })),
            SearchRoot::File(file) => {
                let target = self.analysis.target(&self.process.cwd, &file, LastLink::Followed);
                if file == "-" || is_stream(&target.path) {
                    return;
                }
                EffectKind::Read(target)
            }
        };
        self.analysis.emit(kind);
    }

    /// The list of files that match, which are not looked into until something changes them.
    fn names(&mut self, places: Vec<SearchRoot>) -> Stream {
        // It fails if nothing matches.
        self.analysis.may_fail = true;
        let is_plain = !self.is_inverted() && !self.args.has("--files-without-match --files");
        let containing = self.pattern.clone().filter(|_| is_plain);
        let (mut trees, mut lines) = (Vec::new(), Vec::new());
        let mut by_folder: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
        for place in places {
            match place {
                SearchRoot::Tree(files) => trees.push(files),
                SearchRoot::File(file) => {
                    let path = self.analysis.path(&self.process.cwd, &file);
                    let name = word::base_name(&path.to_string_lossy()).to_owned();
                    let is_listable = self.analysis.contents(&path)
                        == Stream::File(path.as_path().into())
                        && self.analysis.entry(&path).is_some()
                        && !name.contains(['[', '{', '\\', '!']);
                    match path.parent().filter(|_| is_listable) {
                        Some(folder) => by_folder.entry(folder.to_owned()).or_default().push(name),
                        None => lines.push(file),
                    }
                }
            }
        }
        let listed =
            |(root, names)| Selection { root, names, max_depth: Some(1), ..Selection::default() };
        for files in trees.into_iter().chain(by_folder.into_iter().map(listed)) {
            let containing = containing.clone().or(files.containing.clone());
            lines.push(self.analysis.selection_word(Selection { containing, ..files }));
        }
        if lines.is_empty() { Stream::unknown() } else { Stream::line(&lines.join("\n")) }
    }
}
