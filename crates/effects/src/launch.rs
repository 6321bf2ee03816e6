//! Starting a program: by its description, as a script, or as a wrapper that we do not know.

use std::path::Path;

use vetogate_text::listed;

use crate::analysis::{Analysis, AnalysisMode, Process};
use crate::budget::text_bytes;
use crate::catalogue::{self, Language};
use crate::languages::{Aim, Code};
use crate::paths::joined;
use crate::stream::Stream;
use crate::unfamiliar::output_by_words;
use crate::{EffectKind, Run};
use crate::{roles, word};

/// Folders whose executables are installed tools, which are judged by name and never read.
const TOOL_FOLDERS: [&str; 6] = ["/usr", "/bin", "/sbin", "/opt", "/nix", "/home/linuxbrew"];
const DEPENDENCY_FOLDERS: [&str; 4] = ["node_modules", ".venv", "venv", "vendor"];

enum Executable {
    Script(Language),
    /// A copy of a described program, or a link to one.
    KnownProgram,
}

impl Analysis<'_> {
    /// Reads a command that is started without a shell. Gives its output.
    pub fn run(&mut self, words: &[String], process: &Process) -> Stream {
        let origin = self.next_command(process.cwd.as_str().into());
        self.at(origin, |analysis| analysis.run_in_place(words, process))
    }

    /// The same for a program that takes the place of the present command, redirects and all.
    pub fn run_in_place(&mut self, words: &[String], process: &Process) -> Stream {
        let Some((program, arguments)) = words.split_first() else { return Stream::unknown() };
        let output = self.deeper(|analysis| {
            analysis.spend_on_words(words).then_some(())?;
            let name = word::base_name(program);
            if name.contains(|it| word::is_hole(it) && !word::is_fragment(it)) {
                analysis.unreadable("runs a program whose name is not known until it runs");
                return None;
            }
            let start = analysis.effects.len();
            let described = analysis.run_described(name, arguments, process);
            if described.is_none() {
                analysis.started(name, arguments, Vec::new());
            }
            if let Some(EffectKind::Run(run)) =
                analysis.effects.get_mut(start).map(|it| &mut it.kind)
            {
                run.has_variables =
                    process.variables.exported().any(|(name, _)| !listed("PWD OLDPWD", name));
                run.by_path =
                    program.contains('/') && !is_installed(&joined(&process.cwd, program), process);
            }
            let found =
                program.contains('/').then(|| analysis.run_executable(program, arguments, process));
            match found.flatten() {
                _ if described.is_some() => {}
                Some(Executable::Script(language)) if analysis.may_hide_work(language, start) => {
                    analysis.judge_by_words(name, arguments, process)
                }
                Some(_) => {}
                None => analysis.run_unfamiliar(name, arguments, process),
            }
            output_by_words(arguments).or(described)
        });
        output.flatten().unwrap_or_else(Stream::unknown)
    }

    /// A command with a value for each placeholder. Empty if that is too large to read.
    pub fn filled(&mut self, command: &[String], placeholder: &str, value: &str) -> Vec<String> {
        let mut bytes = 0;
        let fill = |template: &String| {
            let word = word::filled(template, placeholder, value);
            bytes += text_bytes(word.len());
            (self.spend(1 + word.len() / 64) && self.has_room(bytes)).then_some(word)
        };
        command.iter().map(fill).collect::<Option<_>>().unwrap_or_default()
    }

    /// Applies the built-in and the user's descriptions of a program, if there are any.
    pub fn run_described(
        &mut self,
        name: &str,
        words: &[String],
        process: &Process,
    ) -> Option<Stream> {
        // The usual file system of macOS starts `Git` as readily as `git`.
        let built_in = catalogue::built_in(&name.to_ascii_lowercase());
        let users = self.programs.iter().filter(|program| program.is_named(name));
        let mut output = None;
        for program in built_in.as_deref().into_iter().chain(users) {
            let args = program.parse_args(name, words);
            let operands = std::iter::once(name).chain(args.operands());
            self.started(name, words, operands.map(str::to_owned).collect());
            let printed = self.apply(program, &args, process);
            output.get_or_insert(printed);
        }
        output
    }

    pub fn started(&mut self, name: &str, arguments: &[String], operands: Vec<String>) {
        let words = std::iter::once(name.to_owned()).chain(arguments.iter().cloned()).collect();
        let direct = !self.mode.indirect;
        let (by_path, inert, has_variables) = (false, false, false);
        self.emit(EffectKind::Run(Run { words, operands, direct, by_path, inert, has_variables }));
    }

    /// Follows a path to a script, or to a copy of a known program.
    fn run_executable(
        &mut self,
        file: &str,
        arguments: &[String],
        process: &Process,
    ) -> Option<Executable> {
        if self.mode.contained {
            return None;
        }
        let path = self.path(&process.cwd, file);
        self.runs_download(&path);
        let contents = self.contents(&path);
        let start = match &contents {
            Stream::File(original) => {
                let name = original.file_name().unwrap_or_default().to_string_lossy();
                let is_renamed = name != word::base_name(file);
                let is_known =
                    is_renamed && self.run_described(&name, arguments, process).is_some();
                let start = (!is_installed(original, process))
                    .then(|| self.facts.bytes(original, 256))
                    .flatten()
                    .filter(|it| it.starts_with(b"#!") || !it.contains(&0));
                let Some(start) = start else {
                    return is_known.then_some(Executable::KnownProgram);
                };
                String::from_utf8_lossy(&start).into()
            }
            other => other.words_text(),
        };
        let language = match start.strip_prefix("#!") {
            Some(rest) => language_of(rest.lines().next().unwrap_or_default()),
            // Bash runs a text file without a first line of that kind itself.
            None if !start.contains('\0') && (word::is_known(&start) || file.ends_with(".sh")) => {
                Some(Language::Shell)
            }
            None => None,
        };
        if let Some(language) = language {
            self.run_script(file, &Code { language, arguments, aim: Aim::default(), process });
        }
        language.map(Executable::Script)
    }

    fn run_unfamiliar(&mut self, name: &str, arguments: &[String], process: &Process) {
        let wrapped = self.guess_wrapped(arguments, process).unwrap_or_default();
        // Many known programs have names that are subcommands too, such as `rm` and `service`.
        let is_theirs = match wrapped {
            [rm, .., file] if rm == "rm" => self.entry(&self.path(&process.cwd, file)).is_some(),
            [name, next, ..] if listed(roles::ALSO_SUBCOMMANDS, name) => {
                next.starts_with('-') || next.contains(['.', '/']) || listed("run test build", next)
            }
            _ => wrapped.first().is_some_and(|it| listed(roles::NEVER_SUBCOMMANDS, it)),
        };
        let own = arguments.len() - if is_theirs { wrapped.len() } else { 0 };
        self.judge_by_words(name, arguments.get(..own).unwrap_or_default(), process);
    }

    /// An unknown program followed by what is plainly a known command is taken for a wrapper.
    /// Gives that command.
    fn guess_wrapped<'w>(
        &mut self,
        arguments: &'w [String],
        process: &Process,
    ) -> Option<&'w [String]> {
        let after_dashes = arguments.iter().position(|word| word == "--").map(|place| place + 1);
        let mut previous = "";
        let first_command = arguments.iter().position(|word| {
            let is_value = std::mem::replace(&mut previous, word).starts_with('-')
                && catalogue::built_in(word).is_none();
            !(is_value
                || word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
                || word.contains('=')
                || matches!(word.as_str(), "run" | "exec"))
        });
        let words = [first_command, after_dashes].into_iter().find_map(|start| {
            let words = arguments.get(start?..).filter(|words| words.len() > 1)?;
            catalogue::built_in(words.first()?)?.can_harm().then_some(words)
        })?;
        let mode = AnalysisMode { guessed: true, lenient: true, indirect: true, ..self.mode };
        self.in_mode(mode, |analysis| analysis.run(words, process));
        Some(words)
    }
}

fn is_installed(file: &Path, process: &Process) -> bool {
    TOOL_FOLDERS.iter().any(|folder| file.starts_with(folder)) && !file.starts_with(&process.cwd)
        || file.iter().any(|part| DEPENDENCY_FOLDERS.iter().any(|it| part == *it))
}

/// The language of the interpreter that a `#!` line names, also behind `env` or `uv run`.
pub(crate) fn language_of(line: &str) -> Option<Language> {
    line.split_whitespace().find_map(|word| {
        Some(
            match word::base_name(word)
                .trim_end_matches(|it: char| it.is_ascii_digit() || it == '.')
            {
                "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" => Language::Shell,
                "python" | "uv" => Language::Python,
                "node" | "bun" | "deno" | "tsx" | "zx" => Language::Javascript,
                "perl" => Language::Perl,
                "ruby" => Language::Ruby,
                "php" => Language::Php,
                _ => return None,
            },
        )
    })
}
