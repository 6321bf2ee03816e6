//! Commands that show files, and those that print a name which later commands use.

use super::command::GitCommand;
use super::pathspec::magic;
use crate::paths::LastLink;
use crate::planned::Base;
use crate::stream::Stream;
use crate::word::{FRAGMENT, base_name, is_known};
use crate::{EffectKind, Entry};

/// Options that show something else in place of the changed lines.
const SUMMARIES: &str = "--stat --numstat --shortstat --name-only --name-status --summary --raw \
    --dirstat --compact-summary --quiet --no-patch -t -e";
const PATCHES: &str = "--patch --unified --word-diff --patch-with-stat --cc -L";

impl GitCommand<'_, '_> {
    /// `show`, `log`, `diff`, `blame` and `cat-file`, which show a file as it is or once was.
    pub(super) fn show(&mut self) {
        let is_summary = match self.args.name {
            "git-log" | "git-whatchanged" | "git-diff-tree" | "git-diff-index"
            | "git-diff-files" => true,
            _ => self.args.has(SUMMARIES),
        };
        let shows_lines = !is_summary || self.args.has(PATCHES);
        let (before, after) = self.args.split_at_dashes();
        let cwd = &self.process.cwd;
        for operand in before {
            match operand.rsplit_once(':') {
                _ if operand.starts_with(":(") || operand.starts_with(":!") => {}
                Some((revision, path)) if shows_lines || self.args.name == "git-show" => {
                    self.read_version(revision, path);
                }
                _ if !shows_lines => {}
                _ if self.args.has("--no-index") => drop(self.analysis.read(cwd, operand)),
                // No part of a revision's name starts with a dot.
                _ if base_name(operand).starts_with('.') && !operand.contains("..") => {
                    self.read_file(cwd, operand);
                }
                _ if self.analysis.entry(&self.analysis.path(cwd, operand)).is_some() => {
                    self.read_file(cwd, operand);
                }
                _ => {}
            }
        }
        let ranges = self.args.values("-L").filter_map(|range| Some(range.rsplit_once(':')?.1));
        let paths = after.into_iter().flatten().map(String::as_str).chain(ranges);
        for (magic, path) in paths.map(magic).filter(|_| shows_lines) {
            if !magic.contains(&"exclude") {
                self.read_file(cwd, path);
            }
        }
    }

    /// The path in `REVISION:PATH` starts at the top, unless it starts with a dot and a slash.
    fn read_version(&mut self, revision: &str, path: &str) {
        let is_relative = path.starts_with("./") || path.starts_with("../");
        let root = self.repository().map(|it| it.root);
        let start = root.clone().filter(|_| !is_relative).unwrap_or_else(|| self.folder());
        self.read_file(&start.to_string_lossy(), path);
        if let Some(root) = root.filter(|_| is_known(revision)) {
            let path = self.analysis.path(&start.to_string_lossy(), path);
            let revision = revision.to_owned();
            self.analysis.derived.printed.push(Base::Stored { root, path, revision });
        }
    }

    /// Records a read without following a link, as git does. A folder is skipped, since git shows
    /// only its committed files.
    fn read_file(&mut self, folder: &str, path: &str) {
        let target = self.analysis.target(folder, path, LastLink::Kept);
        if target.path.is_absolute() && self.analysis.entry(&target.path) != Some(Entry::Folder) {
            self.analysis.emit(EffectKind::Read(target));
        }
    }

    pub(super) fn rev_parse(&mut self) -> Stream {
        let words: Vec<_> = self.args.words.iter().map(String::as_str).collect();
        let top = || Some(self.repository()?.root.to_string_lossy().into_owned());
        let line = match *words.as_slice() {
            ["--abbrev-ref" | "--short", "HEAD"]
            | ["--short", "-q", "HEAD"]
            | ["-q", "--short", "HEAD"]
                if words.contains(&"--abbrev-ref") || self.args.name == "git-symbolic-ref" =>
            {
                return self.branch_name();
            }
            _ if self.args.name == "git-symbolic-ref" => None,
            ["--show-toplevel"] => top(),
            ["--git-dir" | "--absolute-git-dir" | "--git-common-dir"] => {
                top().map(|it| it + "/.git")
            }
            ["--git-path", path] => top().map(|top| format!("{top}/.git/{path}")),
            _ if words.iter().all(|it| !it.starts_with('-') || is_plain_option(it)) => {
                Some(FRAGMENT.to_string())
            }
            _ => None,
        };
        line.map_or_else(Stream::unknown, |line| Stream::line(&line))
    }
}

/// The options of `rev-parse` with which it still prints an object's name.
fn is_plain_option(option: &str) -> bool {
    option.starts_with("--short") || matches!(option, "--verify" | "--quiet" | "-q")
}
