//! Task files: `package.json` scripts, Makefiles and their kin.
//!
//! Each runner has a reader that turns one named task into [`TaskStep`]s. One walk follows them.

mod cargo;
mod composer;
mod deno;
mod document;
mod just;
mod make;
mod mise;
pub(crate) mod npm;
mod package;
mod poe;
mod pyproject;
mod request;
mod taskfile;
mod template;
mod walk;
mod workspaces;

use std::path::{Path, PathBuf};

use vetogate_text::listed;

use crate::analysis::{Analysis, Process};
use crate::catalogue::{Args, Runner};
use crate::paths::joined;
use crate::word;
use request::TaskRequest;

/// These run a crate's build script.
const CARGO_BUILDS: &str = "build b run r test t check c clippy bench doc install";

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
        // Cargo is asked about every subcommand, since any may be an alias.
        if runner != Runner::Cargo || names.iter().any(|name| listed(CARGO_BUILDS, name)) {
            self.runs_download(&joined(&process.cwd, file.unwrap_or(".")));
        }
        let is_found = run(self, &TaskRequest { names, file, args, process }).is_some();
        // With no Taskfile, `task` is as likely Taskwarrior.
        if !is_found && runner == Runner::Task {
            self.judge_by_words(args.name, args.words, process);
        }
        is_found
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
