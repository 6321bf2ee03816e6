//! Task files: `package.json` scripts, Makefiles and their kin.
//!
//! Each runner has a reader that turns one named task into [`Step`]s. One walk follows them.

mod cargo;
mod composer;
mod deno;
mod document;
mod just;
mod make;
mod mise;
pub(crate) mod npm;
mod poe;
mod pyproject;
mod taskfile;
mod walk;
mod workspaces;

use std::path::{Path, PathBuf};

use crate::analysis::{Analysis, Process};
use crate::catalogue::{Args, Runner};
use crate::{shell, word};

/// What a runner is asked to do.
struct Request<'r> {
    names: &'r [String],
    /// The task file, if the command names it.
    file: Option<&'r str>,
    args: &'r Args<'r>,
    process: &'r Process,
}

impl Analysis<'_> {
    /// Follows the named tasks, or the default one, in `file` or the runner's usual file.
    /// Says whether the runner found what to follow.
    pub fn run_tasks(
        &mut self,
        runner: Runner,
        names: &[String],
        file: Option<&str>,
        args: &Args<'_>,
        process: &Process,
    ) -> bool {
        let run = match runner {
            Runner::Npm => npm::run,
            Runner::Make => make::run,
            Runner::Just => just::run,
            Runner::Task => taskfile::run,
            Runner::Mise => mise::run,
            Runner::Deno => deno::run,
            Runner::Composer => composer::run,
            Runner::Poe => poe::run,
            Runner::Pyproject => pyproject::run,
            Runner::Cargo => cargo::run,
        };
        run(self, &Request { names, file, args, process }).is_some()
    }

    /// The first of these that exists in `folder`.
    fn first_in(&self, folder: &Path, names: &[&str]) -> Option<PathBuf> {
        names.iter().map(|name| folder.join(name)).find(|path| self.entry(path).is_some())
    }

    /// The first of these in `cwd`, or in the closest folder above it that has one.
    fn nearest(&self, cwd: &str, names: &[&str]) -> Option<PathBuf> {
        let above_home = self.facts.home().parent();
        let folders = Path::new(cwd).ancestors().filter(|_| word::is_known(cwd));
        folders.take_while(|it| Some(*it) != above_home).find_map(|it| self.first_in(it, names))
    }
}

impl Request<'_> {
    /// The file that the command names, or else the nearest with one of the usual names.
    fn task_file(&self, analysis: &Analysis<'_>, usual: &[&str]) -> Option<PathBuf> {
        match self.file.map(|file| analysis.path(&self.process.cwd, file)) {
            Some(path) => analysis.first_in(&path, usual).or(Some(path)),
            None => analysis.nearest(&self.process.cwd, usual),
        }
    }

    /// The words that are passed on to the task.
    fn forwarded(&self) -> &[String] {
        let words = match (self.args.words_from_operand(0), self.names) {
            ([first, rest @ ..], [name]) if first == name => rest,
            _ => self.args.split_at_dashes().1.unwrap_or_default(),
        };
        words.strip_prefix(&["--".to_owned()]).unwrap_or(words)
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A command with words added to its end, each of which stays one word.
fn with_arguments(command: &str, arguments: &[String]) -> String {
    arguments.iter().fold(command.trim_end().to_owned(), |text, it| text + " " + &shell::quote(it))
}

/// Replaces each `{{ expression }}` by its value, or by a hole where that is not known.
fn fill(template: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, inside)) = rest.split_once("{{")
        && let Some((expression, after)) = inside.split_once("}}")
    {
        // Values that are made of each other could otherwise double without end.
        let known = (text.len() < LONGEST_VALUE).then(|| value(expression.trim())).flatten();
        text += before;
        text += &known.unwrap_or_else(word::unknown);
        rest = after;
    }
    text + rest
}

/// Past this length, the rest of a value in a task file is taken as not known.
const LONGEST_VALUE: usize = 16 * 1024;
