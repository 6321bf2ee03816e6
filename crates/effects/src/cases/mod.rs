//! The effects of a command, by the description of its program.

mod conditions;
mod mounts;
mod readings;
mod selectors;

use crate::address::{host_of, is_local};
use crate::analysis::{Analysis, AnalysisMode, Process};
use crate::catalogue::program::{Case, CodeSource, Prints};
use crate::catalogue::{Args, Language, Program, Syntax};
use crate::languages::{Aim, Code};
use crate::shell_syntax::is_name;
use crate::stream::Stream;
use crate::transfers::Transfer;
use crate::variables::Value;
use crate::word::{self, FRAGMENT};
use crate::{Content, EffectKind, Operation, OperationKind, handlers};
use conditions::CaseMatch;

impl Analysis<'_> {
    /// Records what the program does with one reading of its arguments, and gives its output.
    fn apply_reading(&mut self, program: &Program, parsed: &Args<'_>, process: &Process) -> Stream {
        // Charged in advance, because a handler may scan all options once for each operand.
        if !self.spend(parsed.options.len() * parsed.operands.len() / 64) {
            return Stream::unknown();
        }
        let started = self.effects.len();
        let chosen = program.case.iter().find_map(|it| program.applying(it, None, parsed, process));
        let mut own = chosen.as_ref().map_or(parsed, |chosen| &chosen.whole).clone();
        own.cut_at(chosen.as_ref().map_or(parsed, |chosen| &chosen.args).words.len());
        if own.has("--help") || own.has(&program.inert) || parsed.words == ["--version"] {
            self.mark_inert(started);
            return Stream::unknown();
        }
        let has_subcommands =
            program.case.iter().any(|it| !it.command.is_empty() && it.act.is_some());
        if has_subcommands
            && chosen.is_none()
            && own.operands().next().is_some_and(word::is_unknown)
        {
            self.unreadable(format!("runs a {} command that is not known yet", parsed.name));
        }
        let outer = chosen.as_ref().map(|chosen| chosen.case);
        let also = program.also.iter().filter_map(|it| program.applying(it, outer, &own, process));
        let also: Vec<_> = also.collect();
        let mut process = process.clone();
        for CaseMatch { case, args, .. } in also.iter().chain(&chosen) {
            for folder in self.selected(&case.chdir, args, &process) {
                process.cwd = self.path(&process.cwd, &folder).to_string_lossy().into_owned();
                self.moves_to(&process.cwd);
            }
            if case.loads_secrets {
                process.variables.load_secrets();
            }
        }
        let mut output = None;
        for applying in also.iter().chain(&chosen) {
            output = self.case(applying, &process).or(output);
        }
        let handled = handlers::named(&program.handler).map(|handle| handle(self, &own, &process));
        if self.was_dry_run(started, &own, outer.is_some_and(|case| case.task.is_some())) {
            self.mark_inert(started);
        }
        let token = output.clone().filter(|_| outer.is_some_and(|case| !case.issuer.is_empty()));
        token.or(handled).or(output).unwrap_or_else(Stream::unknown)
    }

    /// Whether the effects from `started` on show that `--dry-run` was heeded. A task runner may
    /// pass it on, and then the program that gets it decides.
    fn was_dry_run(&self, started: usize, args: &Args<'_>, runs_task: bool) -> bool {
        let mut kinds = self.effects.iter().skip(started).map(|effect| &effect.kind);
        let has_option = |words: &[String]| words.iter().any(|word| word == "--dry-run");
        let receiver = kinds.clone().rev().find_map(|kind| match kind {
            EffectKind::Run(run) if runs_task && has_option(&run.words) => Some(run),
            _ => None,
        });
        match receiver {
            Some(run) => run.inert && has_option(args.words),
            None => {
                args.has("--dry-run")
                    && kinds.all(|it| matches!(it, EffectKind::Read(_) | EffectKind::Fetch { .. }))
            }
        }
    }

    fn mark_inert(&mut self, started: usize) {
        let start = started.checked_sub(1).and_then(|place| self.effects.get_mut(place));
        if let Some(EffectKind::Run(run)) = start.map(|effect| &mut effect.kind) {
            run.inert = true;
        }
    }

    fn case(&mut self, applying: &CaseMatch<'_>, process: &Process) -> Option<Stream> {
        let CaseMatch { case, args, .. } = applying;
        let read = self.file_effects(case, args, process);
        for address in self.selected(&case.fetches, args, process) {
            self.fetch_by_program(&address, args, process);
        }
        for package in self.selected(&case.packages, args, process) {
            self.loads_package(&package, process);
        }
        let ran = self.act_and_run(applying, process);
        self.through_mounts(applying, process);
        if matches!(case.prints, Some(Prints::Files)) {
            for word in self.selected(&case.reads, args, process) {
                self.passes_on(&self.path(&process.cwd, &word));
            }
        }
        let input = || read.unwrap_or_else(|| process.stdin.clone());
        match case.prints {
            Some(Prints::Files) => Some(input().or_unknown()),
            Some(Prints::Lines) => Some(input().some_lines()),
            Some(Prints::Name) => Some(Stream::line(&FRAGMENT.to_string())),
            Some(Prints::Setup) => Some(Stream::empty()),
            None if !case.issuer.is_empty() => Some(self.token_of(&case.issuer)),
            None => ran,
        }
    }

    /// Records the case's act and follows what it runs. Gives the output of that.
    fn act_and_run(&mut self, applying: &CaseMatch<'_>, process: &Process) -> Option<Stream> {
        let CaseMatch { case, args, .. } = applying;
        let aim = self.aim(case, args, process);
        if let Some(act) = case.act {
            let says = if case.says.is_empty() { act.summary() } else { &case.says };
            let Aim { host, target } = aim.clone();
            let operation = Operation { host, target, ..Operation::new(act, says) };
            if case.unless_local && aim.host.is_none() {
                // What `docker exec` does on another host is told by the command that it runs.
                if act != OperationKind::Cloud {
                    self.changes_other_host();
                }
            } else if act == OperationKind::RemoteCommand && !case.runs.is_empty() {
                let read = |it: &mut Self, there: &Process| it.inner(applying, aim, there);
                return Some(self.on_other_host(operation, &process.stdin, read));
            } else if act != OperationKind::Database
                || !self.is_aimed_at_throwaway(args.name, &aim, process)
            {
                self.emit(operation.into());
            }
        }
        let contained = self.mode.contained || case.contained;
        self.in_mode(AnalysisMode { contained, ..self.mode }, |it| it.inner(applying, aim, process))
    }

    /// Gives the contents of the files that are read, if any are.
    fn file_effects(&mut self, case: &Case, args: &Args<'_>, process: &Process) -> Option<Stream> {
        let cwd = &process.cwd;
        let files = |analysis: &Self, selectors: &str| {
            let mut words = analysis.selected(selectors, args, process);
            words.retain(|word| word != "-");
            words
        };
        let sources = self.selected(&case.reads, args, process).into_iter();
        let read = sources
            .map(|word| match word.as_str() {
                "-" | "/dev/stdin" => process.stdin.clone(),
                _ => self.read(cwd, &word),
            })
            .reduce(Stream::followed_by);
        for (selectors, content) in [
            (&case.writes, Content::Whole(None)),
            (&case.appends, Content::Appended(None)),
            (&case.edits, Content::Edited),
            (&case.touches, Content::Touched),
            (&case.chmods, Content::Permissions),
        ] {
            files(self, selectors).iter().for_each(|word| self.write(cwd, word, content.clone()));
        }
        files(self, &case.makes_folders).iter().for_each(|word| self.make_folder(cwd, word));
        let folder = files(self, &case.into).pop().map(|folder| folder + "/");
        if let Some(destination) = folder.or_else(|| files(self, &case.to).pop()) {
            self.transfer(Transfer::Copy, cwd, &files(self, &case.copies), &destination);
            self.transfer(Transfer::Move, cwd, &files(self, &case.moves), &destination);
            self.transfer(Transfer::Link, cwd, &files(self, &case.links), &destination);
        }
        files(self, &case.deletes).iter().for_each(|word| self.delete(cwd, word));
        read
    }

    fn aim(&self, case: &Case, args: &Args<'_>, process: &Process) -> Aim {
        let mut addresses = self.selected(&case.host, args, process);
        // A database that is named by its address is on that address's host.
        if case.act == Some(OperationKind::Database) && !case.unless_local {
            let targets = self.selected(&case.target, args, process);
            addresses.extend(targets.into_iter().filter(|it| it.contains("://")));
        }
        let host = addresses.iter().map(|address| host_of(address)).find(|host| !is_local(host));
        let target = self.selected(&case.target, args, process).into_iter().next();
        Aim::new(host.as_deref(), target.as_deref())
    }

    /// Follows the command, code or task that the program starts, and returns its output.
    fn inner(&mut self, applying: &CaseMatch<'_>, aim: Aim, process: &Process) -> Option<Stream> {
        let CaseMatch { case, args, after_command, inner, .. } = applying;
        let mut output = None;
        // Where a case has both, a task of that name comes before a program.
        let is_task = case.task.as_ref().zip(inner.get(..1)).is_some_and(|(task, name)| {
            let args = Args::parse(args.name, inner, Syntax::Ordered, &[]);
            self.run_tasks(task.runner, name, None, &args, process)
        });
        if case.task.is_some() {
            // The task file that is read is this machine's.
            self.changes_other_host();
        }
        if case.joins {
            let code =
                Code { language: Language::Shell, arguments: &[], aim: aim.clone(), process };
            match inner.is_empty() {
                true => self.run_input(&code),
                false => output = Some(self.shell(&inner.join(" "), process, &[])),
            }
        } else if let Some(program) = inner.first().filter(|_| !is_task) {
            self.loads_package(program, process);
            output = Some(self.wrapped(inner, case.assigns, process));
        }
        if !case.runs_as.is_empty() {
            let command = case.runs_as.split_whitespace().map(str::to_owned);
            let words: Vec<String> = command.chain(after_command.iter().cloned()).collect();
            output = Some(self.run(&words, process));
        }
        let text = self.selected(&case.shell, args, process).join(" ");
        if !text.is_empty() {
            output = Some(self.shell(&text, process, &[]));
        }
        if let Some(source) = &case.code {
            self.code_from(source, args, aim, process);
        }
        if let Some(task) = case.task.as_ref().filter(|_| case.runs.is_empty()) {
            let names = self.selected(&task.names, args, process);
            let file = self.selected(&task.file, args, process).pop();
            self.run_tasks(task.runner, &names, file.as_deref(), args, process);
        }
        handlers::named(&case.handler).map(|handle| handle(self, args, process)).or(output)
    }

    /// Runs a wrapper's command, after any `NAME=value` words before it.
    pub(crate) fn wrapped(
        &mut self,
        mut words: &[String],
        assigns: bool,
        process: &Process,
    ) -> Stream {
        let mut process = process.clone();
        while let [first, rest @ ..] = words
            && let Some((name, value)) = first.split_once('=')
            && assigns
            && is_name(name)
        {
            self.assign(&mut process.variables, name, Value::scalar(value), true);
            words = rest;
        }
        self.run_in_place(words, &process)
    }

    fn code_from(&mut self, source: &CodeSource, args: &Args<'_>, aim: Aim, process: &Process) {
        let texts = self.selected(&source.text, args, process);
        let files = self.selected(&source.file, args, process);
        let is_code = |operand: &&str| texts.iter().chain(&files).any(|word| word == operand);
        let arguments: Vec<_> =
            args.operands().filter(|it| !is_code(it)).map(str::to_owned).collect();
        let code = Code { language: source.language, arguments: &arguments, aim, process };
        if !texts.is_empty() {
            self.run_text(&texts.join("\n"), &code);
        }
        for file in &files {
            self.run_file(file, &code);
        }
        if source.stdin && texts.is_empty() && files.is_empty() {
            self.run_input(&code);
        }
    }
}

impl Program {
    pub(crate) fn parse_args<'w>(&'w self, name: &'w str, words: &'w [String]) -> Args<'w> {
        Args::parse(name, words, self.syntax, &[self.options()])
    }

    /// Whether the program can do more than read, so that a guess that it runs is worth making.
    pub(crate) fn can_harm(&self) -> bool {
        let harms = |case: &Case| {
            case.act.is_some_and(|act| act != OperationKind::StartAgent)
                || case.code.is_some()
                || [&case.deletes, &case.handler].iter().any(|it| !it.is_empty())
        };
        !self.handler.is_empty() || self.case.iter().chain(&self.also).any(harms)
    }
}
