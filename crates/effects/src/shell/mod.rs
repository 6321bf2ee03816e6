//! Follows a bash or zsh script as the shell would, without running anything.

mod choice;
pub(crate) mod escapes;
mod expand;
mod parse;
pub(crate) mod patterns;
mod portable;
pub(crate) mod printf;
mod run;
mod world;
mod zsh_options;
mod zsh_patterns;

pub(crate) use choice::read_in_each;
pub use run::is_builtin;

use crate::analysis::{Analysis, Process};
use crate::limits::{MAX_COMMAND_BYTES, MAX_HELD_BYTES};
use crate::shell_syntax::{CommandKind, Dialect, List, ShellCommand, WordPart};
use crate::stream::Stream;
use crate::{Inquiry, word};
use parse::SyntaxError;
use world::{Io, World};
use zsh_options::ZshOptions;

/// Reads one shell process.
struct Shell<'s, 'a> {
    analysis: &'s mut Analysis<'a>,
    place: ScriptPosition,
}

/// Where in a script a command stands.
#[derive(Debug, Clone, Copy, Default)]
struct ScriptPosition {
    /// The text being read is the call's own, so its spans mean something to the user.
    in_call: bool,
    /// How many conditions enclose the command. In a condition, `set -e` has no effect.
    conditions: usize,
    /// How many loops enclose the command. Outside one, `break` has no effect.
    loops: usize,
    /// How many of those are outside the present subshell. Whether `break` works on them depends
    /// on the kind of subshell and the version of bash.
    outer_loops: usize,
    /// Outside a function or a sourced file, `return` fails and the script goes on.
    can_return: bool,
    in_function: bool,
    /// It is the `read` that heads a loop, which is given its input a line at a time.
    heads_loop: bool,
    /// A pattern among the command's words may match nothing, and zsh then does not run it.
    may_be_refused: bool,
    /// The word of a redirect is being expanded.
    in_redirect: bool,
    /// The command of a pipeline that is being read in zsh, which joins its redirects to the pipes.
    stage: Option<Stage>,
}

#[derive(Debug, Clone, Copy)]
struct Stage {
    command: *const ShellCommand,
    is_first: bool,
    is_last: bool,
}

impl Analysis<'_> {
    /// Reads the command of a call.
    pub(crate) fn shell_call(&mut self, command: &str, process: &Process, arguments: &[String]) {
        let place = ScriptPosition { in_call: true, ..ScriptPosition::default() };
        Shell { analysis: self, place }.process(command, process, arguments, false);
    }

    /// Reads text that a new shell runs. `arguments` start with `$0`. Gives its output.
    pub(crate) fn shell(&mut self, text: &str, process: &Process, arguments: &[String]) -> Stream {
        self.shell_with_errexit(text, process, arguments, false)
    }

    pub(crate) fn shell_with_errexit(
        &mut self,
        text: &str,
        process: &Process,
        arguments: &[String],
        errexit: bool,
    ) -> Stream {
        let read = |analysis: &mut Self| {
            let mut shell = Shell { analysis, place: ScriptPosition::default() };
            shell.process(text, process, arguments, errexit)
        };
        self.deeper(read).unwrap_or_else(Stream::unknown)
    }
}

impl Shell<'_, '_> {
    fn process(&mut self, text: &str, process: &Process, args: &[String], errexit: bool) -> Stream {
        let mut world = World { errexit, ..World::new(process, args) };
        let started_as = world.variables.take_shell();
        let named = started_as.first().map(|name| Dialect::of(name).unwrap_or(Dialect::Bash));
        if named.unwrap_or_else(|| Dialect::of_script(text)) == Dialect::Zsh {
            world.zsh = Some(ZshOptions::default());
            self.zsh_options(started_as.get(1..).unwrap_or_default(), &mut world);
        }
        let Some(list) = self.parsed(text, &world) else { return Stream::unknown() };
        let io = Io { stdin: process.stdin.clone(), captured: !self.place.in_call };
        let run = |shell: &mut Self, world| {
            let worlds = shell.list(&list, vec![world], &io);
            if shell.place.in_call && shell.analysis.survey.is_some() {
                worlds.iter().for_each(|world| shell.call_the_uncalled(&list, world, &io));
            }
            worlds
        };
        self.subshell(&world, &io, run).1
    }

    fn parsed(&mut self, text: &str, world: &World) -> Option<List> {
        if text.len() > MAX_COMMAND_BYTES {
            self.analysis.give_up("is longer than 1 MiB");
        }
        if !self.analysis.spend(text.len() / 64) {
            return None;
        }
        match parse::parse(text, self.analysis.room(), world.zsh.is_some()) {
            Ok(tree) => {
                if tree.may_be_misread {
                    self.analysis.unreadable(
                        "has a `;` after a heredoc in a substitution, which bash 5.2 misreads",
                    );
                }
                return self.analysis.hold(tree.bytes).then_some(tree.list);
            }
            Err(SyntaxError::TooLarge) => drop(self.analysis.has_room(usize::MAX)),
            Err(error @ SyntaxError::TooDeep) => {
                self.analysis.give_up(format!("cannot be read: {error}"))
            }
            Err(error) => self.analysis.unreadable(format!("cannot be read: {error}")),
        }
        None
    }

    fn facts(&self) -> &Inquiry<'_> {
        self.analysis.facts
    }
}

/// The words of one simple command, with quotes removed and nothing expanded.
pub fn split_command(text: &str) -> Option<Vec<String>> {
    let list =
        parse::parse(&word::without_forged_holes(text), MAX_HELD_BYTES / 4, false).ok()?.list;
    let [chain] = list.as_slice() else { return None };
    let ([command], []) = (chain.first.commands.as_slice(), chain.rest.as_slice()) else {
        return None;
    };
    let CommandKind::Simple(simple) = &command.kind else { return None };
    let is_plain =
        command.redirects.is_empty() && simple.assignments.is_empty() && simple.declared.is_empty();
    let text = |part: &WordPart| match part {
        WordPart::Bare(text) | WordPart::Quoted(text) => Some(text.clone()),
        _ => None,
    };
    is_plain.then(|| simple.words.iter().map(|word| word.iter().map(text).collect()).collect())?
}

/// A word as a shell must be given it, for it to stay that one word.
pub(crate) fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
