//! Programs that nobody has described, judged by their words and by what they are aimed at.

mod aims;
mod command_line;
mod concern;
mod devices;
mod foreign_code;
mod secrets;

use crate::analysis::{Analysis, Process};
use crate::catalogue::{Args, Language};
use crate::languages::database::is_plainly_sql;
use crate::languages::{Aim, Code};
use crate::paths::joined;
use crate::stream::Stream;
use crate::verbs::fits_any;
use crate::verbs::vocabulary::Harm;
use crate::{Entry, Operation, OperationKind, roles, word};
use command_line::CommandLine;
use concern::Concern;
pub(crate) use foreign_code::foreign_code;

/// After one of these, a word may be code for an application's console.
const EVALUATING: &str = "*eval ev rpc runner *execute* e x";
const EMPTYING_OUTPUT: &str = "output-clean emptyOutDir empty-out-dir clean delete-dir-on-start cleanDestinationDir cleanOutputDir \
    clean-output clear-output rimraf";
const OUTPUT_FOLDERS: &str =
    "outDir outdir out-dir output-dir output-path dist-dir destination out dest dest-dir";
const STAGE_VARIABLES: &str = "ENV *_ENV *ENVIRONMENT *STAGE";
/// This says how a project is built, and not where it goes.
const BUILD_MODE: &str = "NODE_ENV";
/// More arguments than this are a list of files.
const MAX_ARGUMENTS: usize = 256;

/// The handler for a program that takes commands of the project's own, as `artisan` does.
pub(crate) fn by_words(analysis: &mut Analysis<'_>, args: &Args<'_>, process: &Process) -> Stream {
    analysis.judge_by_words(args.name, args.words, process);
    Stream::unknown()
}

/// The output that words promise whatever the program is. Completions are harmless lines for `eval`.
pub(crate) fn output_by_words(words: &[String]) -> Option<Stream> {
    let [command, shell] = words else { return None };
    (fits_any("completion completions", command) && fits_any("bash zsh fish", shell))
        .then(Stream::empty)
}

impl Analysis<'_> {
    pub fn judge_by_words(&mut self, name: &str, words: &[String], process: &Process) {
        let program = name.split(['@', '.']).next().unwrap_or(name);
        // A guess comes from the words of an outer command, which are judged whole.
        if self.mode.guessed || fits_any(roles::CHECKERS, program) {
            return;
        }
        let input;
        let mut line = CommandLine::parse(program, words.get(..MAX_ARGUMENTS).unwrap_or(words));
        if process.stdin != Stream::Inherited {
            input = process.stdin.words_text();
            line.take_input(&input);
        }
        let stages = process
            .variables
            .exported()
            .filter(|(name, _)| *name != BUILD_MODE && fits_any(STAGE_VARIABLES, name));
        line.stage = stages.filter_map(|(name, _)| process.variables.text(name)).next();
        if line.is_rehearsal() || line.is_simulated() {
            return;
        }
        self.follow_carried(&line, words, process);

        for file in line.shown_files() {
            if self.entry(&self.path(&process.cwd, file)) == Some(Entry::File) {
                self.show(&process.cwd, file);
            }
        }

        let command = || word::label(&[&[name], &line.shown[..]].concat().join(" "));
        if line.shows_secret() {
            let says = format!("runs `{}`, which by its words prints a secret", command());
            self.operation(OperationKind::PrintSecret, says);
        }
        let Some(concern) = line.concern(|| self.is_aimed_at_documents(&line, &process.cwd)) else {
            return;
        };
        let host = line.other_host().map(|host| word::display(&host));
        let is_only_files = concern == Concern::Harm(Harm::Destroys)
            && !(line.names_object || line.phrase.names_resource() || host.is_some());
        let files = line.files.iter().filter(|_| is_only_files);
        let database = line.database_file().filter(|_| {
            concern == Concern::Harm(Harm::Destroys) && host.is_none() && line.files.len() <= 1
        });
        let within =
            files.copied().chain(database).map(|file| joined(&process.cwd, file)).collect();
        let says = format!("runs `{}`, which {}", command(), concern.says());
        self.emit(
            Operation { host, within, ..Operation::new(OperationKind::Unfamiliar, says) }.into(),
        );
    }

    /// Follows what the words hold besides verbs: statements, code, and a folder to be emptied.
    fn follow_carried(&mut self, line: &CommandLine<'_>, words: &[String], process: &Process) {
        for statement in line.values.iter().filter(|it| is_plainly_sql(it)) {
            let aim = Aim::new(line.other_host().as_deref(), None);
            self.sql(statement, &self.database(line.program, aim, &process.cwd), process);
        }
        for pair in words.windows(2) {
            if let [before, text] = pair
                && fits_any(EVALUATING, before.trim_start_matches('-'))
                && text.contains(['(', '.'])
                && (text.contains('(') || text.starts_with(char::is_uppercase))
            {
                self.read_foreign(text, process);
                // Calls are spelled much the same in every language.
                let language =
                    if text.contains(['$', ';']) { Language::Php } else { Language::Ruby };
                self.run_text(
                    text,
                    &Code { language, arguments: &[], aim: Aim::default(), process },
                );
            }
        }
        let always_empties =
            fits_any(roles::OUTPUT_EMPTIERS, line.program) && !line.phrase.verb_is("init new");
        let output =
            line.value_of(OUTPUT_FOLDERS).or(line.value_of("d o").filter(|_| always_empties));
        if let Some(folder) = output.filter(|_| always_empties || line.has(EMPTYING_OUTPUT)) {
            self.perhaps(true, |it| it.delete(&process.cwd, folder));
        }

        if let Some(address) = line.script_address() {
            self.loads_package(address, process);
        }
    }
}
