//! From words as written to the words that a program is given.

mod arithmetic;
mod braces;
mod globs;
mod parameters;
mod zsh_globs;
mod zsh_modifiers;
mod zsh_parameters;

use super::world::{Io, World};
use super::zsh_options::ZshOptions;
use super::{Shell, patterns, zsh_patterns};
use crate::budget::words_bytes;
use crate::planned::Planned;
use crate::shell_syntax::{List, Word, WordPart};
use crate::stream::Stream;
use crate::word::{self, NUMBER};

/// How many copies of a word are in use at once while a command is read.
const COPIES: usize = 4;

/// A stretch of expanded text, and what may still happen to it.
enum Piece {
    /// Globs in it are active.
    Bare(String),
    Quoted(String),
    /// It is also split at separators.
    Expanded(String),
    /// It is split, and wildcards in it are text, as in zsh.
    Split(String),
    /// Between the elements of `"$@"`.
    Break,
}

impl Piece {
    fn of(text: String, quoted: bool) -> Self {
        if quoted { Self::Quoted(text) } else { Self::Expanded(text) }
    }

    fn text(&self) -> &str {
        match self {
            Self::Bare(text) | Self::Quoted(text) | Self::Expanded(text) | Self::Split(text) => {
                text
            }
            Self::Break => " ",
        }
    }
}

#[derive(Default)]
struct ExpandedField {
    text: String,
    /// The same text as a pattern, once it holds a wildcard.
    pattern: Option<String>,
}

impl ExpandedField {
    fn push(&mut self, text: &str, quoted: bool, zsh: Option<ZshOptions>) {
        let is_special = |character| {
            patterns::is_special(character)
                || zsh.is_some_and(|it| zsh_patterns::is_operator(character, it.extended_glob))
        };
        if !quoted && self.pattern.is_none() && text.contains(is_special) {
            self.pattern = Some(patterns::escape(&self.text));
        }
        if let Some(pattern) = &mut self.pattern {
            pattern.push_str(&if quoted { patterns::escape(text) } else { text.to_owned() });
        }
        self.text.push_str(text);
    }
}

impl Shell<'_, '_> {
    /// Expands words in full: braces, `~`, substitutions, splitting and globs.
    pub(super) fn fields(&mut self, words: &[Word], world: &mut World, io: &Io) -> Vec<String> {
        let (mut fields, mut bytes) = (Vec::new(), 0);
        for word in words {
            let counted = world.zsh.and_then(|_| self.with_range_ends(word, world, io));
            let word = counted.as_ref().unwrap_or(word);
            let alternatives = self.braces(word);
            for word in alternatives.as_deref().unwrap_or(std::slice::from_ref(word)) {
                let pieces = self.pieces(word, world, io);
                let separators = world.variables.text("IFS").unwrap_or(" \t\n");
                let splits = |piece: &Piece| match piece {
                    Piece::Expanded(text) | Piece::Split(text) => {
                        text.matches(|it| separators.contains(it)).count()
                    }
                    _ => 0,
                };
                let length: usize = pieces.iter().map(|piece| piece.text().len()).sum();
                if !self.analysis.spend(length * (separators.len() / 64) / 64)
                    || !self.analysis.has_room(
                        pieces.iter().map(splits).sum::<usize>() * 2 * size_of::<ExpandedField>(),
                    )
                {
                    return Vec::new();
                }
                for field in split(&pieces, separators, world.zsh) {
                    let count = fields.len();
                    let paths = field.pattern.and_then(|pattern| match world.zsh {
                        None => self.glob(&pattern, world),
                        Some(options) if options.no_glob || pattern == "[" => None,
                        Some(_) => self.zsh_glob(&pattern, world),
                    });
                    match paths {
                        Some(paths) => fields.extend(paths),
                        None => fields.push(field.text),
                    }
                    bytes += words_bytes(fields.get(count..).unwrap_or_default());
                    if !self.analysis.has_room(COPIES * bytes) {
                        return Vec::new();
                    }
                }
            }
        }
        if self.analysis.spend(fields.len()) { fields } else { Vec::new() }
    }

    /// Expands a word that is neither split nor globbed, such as an assigned value.
    pub(super) fn text(&mut self, word: &[WordPart], world: &mut World, io: &Io) -> String {
        self.pieces(word, world, io).iter().map(Piece::text).collect()
    }

    pub(super) fn pattern(&mut self, word: &[WordPart], world: &mut World, io: &Io) -> String {
        let as_pattern = |piece: &Piece| match piece {
            Piece::Quoted(text) | Piece::Split(text) => patterns::escape(text),
            other => other.text().to_owned(),
        };
        self.pieces(word, world, io).iter().map(as_pattern).collect()
    }

    fn pieces(&mut self, word: &[WordPart], world: &mut World, io: &Io) -> Vec<Piece> {
        let (mut pieces, mut bytes) = (Vec::with_capacity(word.len()), 0);
        for (index, part) in word.iter().enumerate() {
            let before = pieces.len();
            match part {
                WordPart::Bare(text) if index == 0 && text.contains('~') => {
                    pieces.extend(self.tilde(text, word.len() == 1, world));
                }
                WordPart::Bare(text)
                    if world.zsh.is_some()
                        && word.len() == 1
                        && let Some(path) = self.program_named(text) =>
                {
                    pieces.push(Piece::Quoted(path));
                }
                WordPart::Bare(text) => pieces.push(Piece::Bare(text.clone())),
                WordPart::Quoted(text) => pieces.push(Piece::Quoted(text.clone())),
                WordPart::Parameter { parameter, quoted } => {
                    let next = word.get(index + 1);
                    pieces.extend(self.parameter(parameter, *quoted, next, world, io));
                }
                WordPart::Command { body, quoted } => {
                    let doubtful_reads = self.analysis.doubtful_reads;
                    let start = self.analysis.effects.len();
                    let mut output = self.output_of(body, world, io.stdin.clone());
                    if self.analysis.doubtful_reads > doubtful_reads {
                        output = output.or(&Stream::empty());
                    }
                    let output = self.analysis.substituted(&output, start);
                    let output = output.trim_end_matches('\n').to_owned();
                    pieces.push(match world.zsh.is_some_and(|it| !it.glob_subst) && !quoted {
                        true => Piece::Split(output),
                        false => Piece::of(output, *quoted),
                    });
                }
                WordPart::Process { body, is_input } => {
                    pieces.push(Piece::Quoted(self.process_file(body, *is_input, world, io)));
                }
                WordPart::Arithmetic(expression) => {
                    self.arithmetic(expression, world, io);
                    pieces.push(Piece::Quoted(NUMBER.into()));
                }
            }
            let steps =
                pieces.iter().skip(before).map(|piece| piece.text().len() / 64).sum::<usize>();
            bytes += 64 * (steps + pieces.len() - before);
            if !self.analysis.spend(steps + pieces.len() - before)
                || !self.analysis.has_room(COPIES * bytes)
            {
                return Vec::new();
            }
        }
        pieces
    }

    fn output_of(&mut self, body: &List, world: &World, stdin: Stream) -> Stream {
        let io = &Io { stdin, captured: true };
        let world = &World { errexit: false, ..world.clone() };
        self.subshell(world, io, |shell, world| shell.list(body, vec![world], io)).1
    }

    /// The name that a process substitution stands for.
    fn process_file(&mut self, body: &List, is_input: bool, world: &World, io: &Io) -> String {
        let stdin = if is_input { io.stdin.clone() } else { Stream::unknown() };
        let output = self.output_of(body, world, stdin);
        let name = format!("/dev/fd/{}", 63 + self.analysis.effects.len());
        self.analysis.planned.put(name.as_ref(), Planned::File(output));
        name
    }

    /// The path that zsh puts for `=name`.
    fn program_named(&self, text: &str) -> Option<String> {
        let name = text.strip_prefix('=').filter(|it| it.starts_with(char::is_alphabetic))?;
        let path = self.analysis.installed(name).filter(|_| !self.analysis.mode.contained)?;
        Some(path.to_string_lossy().into_owned())
    }

    /// Expands a `~` at the start of a word, or after the `=` of `name=~/x`.
    fn tilde(&mut self, text: &str, is_whole_word: bool, world: &World) -> Vec<Piece> {
        let assignment =
            text.split_once("=~").filter(|(name, _)| crate::shell_syntax::is_name(name));
        let (before, after) = match (text.strip_prefix('~'), assignment) {
            (Some(after), _) => (String::new(), after),
            (None, Some((name, after))) => (format!("{name}="), after),
            (None, None) => return vec![Piece::Bare(text.to_owned())],
        };
        let (user, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
        let own_home = self.analysis.home_word();
        let folder = match user {
            _ if rest.is_empty() && !is_whole_word => return vec![Piece::Bare(text.to_owned())],
            "" => self.variable("HOME", world).unwrap_or(own_home),
            "+" => world.cwd.to_string(),
            "-" => world.previous_cwd.as_deref().map_or_else(word::unknown, str::to_owned),
            // In zsh a variable names a folder, and a number one on the stack of `pushd`.
            _ if world.zsh.is_some()
                && let Some(folder) = world.variables.text(user) =>
            {
                folder.to_owned()
            }
            _ if user.trim_start_matches(['+', '-']).parse::<usize>().is_ok() => word::unknown(),
            _ if word::base_name(&own_home) == user => own_home,
            "root" => "/root".to_owned(),
            _ => format!("/home/{user}"),
        };
        vec![Piece::Quoted(before + &folder), Piece::Bare(rest.to_owned())]
    }
}

fn split(pieces: &[Piece], separators: &str, zsh: Option<ZshOptions>) -> Vec<ExpandedField> {
    let mut fields = Vec::new();
    let mut open: Option<ExpandedField> = None;
    for piece in pieces {
        match piece {
            Piece::Bare(text) => open.get_or_insert_default().push(text, false, zsh),
            Piece::Quoted(text) => open.get_or_insert_default().push(text, true, zsh),
            Piece::Break => fields.extend(open.take()),
            Piece::Expanded(text) | Piece::Split(text) => {
                for (index, stretch) in text.split(|it| separators.contains(it)).enumerate() {
                    if index > 0 {
                        fields.extend(open.take());
                    }
                    if !stretch.is_empty() {
                        open.get_or_insert_default().push(
                            stretch,
                            matches!(piece, Piece::Split(_)),
                            zsh,
                        );
                    }
                }
            }
        }
    }
    fields.extend(open);
    fields
}
