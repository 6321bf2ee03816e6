//! The values of variables, and the operators that change them.

use std::path::Path;

use super::Piece;
use super::zsh_parameters::obscured;
use crate::budget::words_bytes;
use crate::hosts;
use crate::limits::MAX_COMMAND_BYTES;
use crate::shell::world::{Io, World};
use crate::shell::{Shell, patterns};
use crate::shell_syntax::{Parameter, ParameterOperation, WordPart};
use crate::variables::{Value, is_secret_name};
use crate::word::{self, FRAGMENT, NUMBER, SECRET};

/// Inherited variables whose values are taken from our own environment. Any other may differ in
/// the agent's shell, or be a secret that must not reach a message.
const TRUSTED_VARIABLES: [&str; 9] = [
    "TMPDIR",
    "USER",
    "CARGO_HOME",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "PUBLISH_ENABLED",
    "SEND_ENABLED",
];

/// Whether the variable is in that list, or names a host's folders.
fn is_trusted(name: &str) -> bool {
    TRUSTED_VARIABLES.contains(&name)
        || hosts::each(|host| host.project_variables).any(|it| *it == name)
        || hosts::location_variables().any(|it| it == name)
}

/// Stripping tries every place to cut, so it is not worked out for longer values.
const LONGEST_STRIPPED: usize = 4096;

impl Shell<'_, '_> {
    pub(in crate::shell) fn variable(&self, name: &str, world: &World) -> Option<String> {
        self.elements(name, world)?.into_iter().next()
    }

    /// The elements of a variable. `None` if it is unset as far as we can see.
    pub(in crate::shell) fn elements(&self, name: &str, world: &World) -> Option<Vec<String>> {
        if let Some(variable) = world.variables.get(name) {
            return match &variable.value {
                Value::Words(words) => {
                    self.analysis.count(words_bytes(words) / 1024).then(|| words.to_vec())
                }
                _ => None,
            };
        }
        let arguments = &world.arguments;
        self.analysis.count(arguments.len() / 256);
        let is_counted = !arguments.iter().skip(1).any(|it| word::is_unknown(it));
        let value = match name {
            "@" | "*" => return Some(arguments.iter().skip(1).cloned().collect()),
            "#" if is_counted => arguments.len().saturating_sub(1).to_string(),
            "HOME" => self.analysis.home_word(),
            "PWD" => world.cwd.to_string(),
            "OLDPWD" => world.previous_cwd.as_deref()?.to_owned(),
            "BASH_SOURCE" if world.zsh.is_none() => arguments.first()?.clone(),
            "#" | "?" | "$" | "!" | "RANDOM" | "BASHPID" | "PPID" | "UID" | "EUID" | "SECONDS"
            | "LINENO" | "EPOCHSECONDS" => NUMBER.into(),
            "-" | "OSTYPE" | "HOSTNAME" => FRAGMENT.into(),
            "match" | "MATCH" | "reply" | "status" | "pipestatus" if world.zsh.is_some() => {
                word::unknown()
            }
            "_" | "BASH_REMATCH" | "PIPESTATUS" | "FUNCNAME" => word::unknown(),
            _ if name.starts_with(|first: char| first.is_ascii_digit()) => {
                let argument = arguments.get(name.parse::<usize>().ok()?).cloned();
                argument.or_else(|| (!is_counted).then(word::unknown))?
            }
            _ => {
                let value = self.facts().variable(name)?;
                if is_trusted(name) { value } else { self.analysis.leaks.variable(name) }
            }
        };
        Some(vec![value])
    }

    /// What a variable that seems unset expands to. The agent's shell may have it all the same.
    fn absent_value(&self, name: &str, next: Option<&WordPart>, world: &World) -> String {
        let takes_all = matches!(next, Some(WordPart::Bare(text)) if text.starts_with("/*"));
        let is_surely_empty = world.variables.get(name).is_some()
            || self.analysis.assigned.contains(name)
            || name.starts_with(|first: char| first.is_ascii_digit());
        match name {
            // An agent's sandbox sets this for commands, but not for hooks.
            "TMPDIR" if !takes_all && world.variables.get(name).is_none() => "/tmp".to_owned(),
            // `x && t=$(mktemp -d); y > $t/log`: without `t`, that path is not there to harm.
            _ if self.analysis.assigned.contains(name) && self.is_missing_at_root(next) => {
                "/tmp".to_owned()
            }
            // A script's variable may come from a file that we did not follow.
            _ if is_surely_empty && !self.analysis.mode.lenient && !is_secret_name(name) => {
                String::new()
            }
            _ => self.analysis.leaks.variable(name),
        }
    }

    fn is_missing_at_root(&self, part: Option<&WordPart>) -> bool {
        let Some(WordPart::Bare(text) | WordPart::Quoted(text)) = part else { return false };
        let name = text.strip_prefix('/').and_then(|path| path.split('/').next());
        name.and_then(patterns::literal)
            .is_some_and(|name| self.facts().entry(&Path::new("/").join(name)).is_none())
    }

    pub(super) fn parameter(
        &mut self,
        parameter: &Parameter,
        quoted: bool,
        next: Option<&WordPart>,
        world: &mut World,
        io: &Io,
    ) -> Vec<Piece> {
        let Parameter { name, subscript, operation, operand, zsh } = parameter;
        let subscript = subscript.as_ref().map(|subscript| self.text(subscript, world, io));
        let spread = subscript.as_deref().unwrap_or(name);
        self.arithmetic_text(subscript.as_deref().unwrap_or_default(), world);
        let values = match (world.zsh, spread) {
            (Some(_), _) => self.zsh_values(parameter, subscript.as_deref(), quoted, world, io),
            (None, "@" | "*") => self.elements(name, world),
            (None, _) => {
                self.elements(name, world).and_then(|it| element(it, subscript.as_deref()))
            }
        };
        let joined = values.as_ref().map(|values| values.concat());
        // `None` where a hole leaves it open.
        let is_set = |colon: bool| match &joined {
            Some(text)
                if colon && text.chars().all(|it| it == word::UNKNOWN || word::is_tag(it)) =>
            {
                text.is_empty().then_some(false)
            }
            other => Some(other.is_some()),
        };
        let values = values.unwrap_or_else(|| vec![self.absent_value(name, next, world)]);
        let values = match *operation {
            ParameterOperation::Value => values,
            ParameterOperation::Default { colon, .. } if is_set(colon) == Some(true) => values,
            ParameterOperation::Default { colon, assigns } => {
                let mut pieces = self.operand(operand, world, io);
                if is_set(colon).is_none() {
                    pieces = vec![Piece::of(word::unknown(), quoted)];
                } else if is_secret_name(name) && world.variables.get(name).is_none() {
                    pieces = vec![Piece::of(self.analysis.leaks.variable(name), quoted)];
                }
                if assigns {
                    let value = Value::scalar(pieces.iter().map(Piece::text).collect::<String>());
                    self.analysis.assign(&mut world.variables, name, value, false);
                }
                if zsh.is_some() {
                    let text = pieces.iter().map(Piece::text).collect();
                    return self.zsh_pieces(vec![text], zsh.as_deref(), quoted, world);
                }
                pieces.push(Piece::of(String::new(), quoted));
                return pieces;
            }
            ParameterOperation::Alternative { colon } => {
                let pieces = self.operand(operand, world, io);
                match is_set(colon) {
                    Some(true) if zsh.is_some() => vec![pieces.iter().map(Piece::text).collect()],
                    Some(true) => return pieces,
                    Some(false) if world.variables.get(name).is_some() => vec![String::new()],
                    _ => vec![word::unknown()],
                }
            }
            ParameterOperation::Other if world.zsh.is_some() => {
                let operand = self.text(operand, world, io);
                self.arithmetic_text(&operand, world);
                let modified = |value: &String| {
                    self.modified(value, &operand, &world.cwd)
                        .filter(|_| !operand.is_empty())
                        .unwrap_or_else(|| {
                            if is_glimpse(&operand) { word::unknown() } else { obscured(value) }
                        })
                };
                values.iter().map(modified).collect()
            }
            operation => {
                let operand = self.pattern(operand, world, io);
                match operation {
                    ParameterOperation::Other => self.arithmetic_text(&operand, world),
                    ParameterOperation::Prompt => {
                        self.analysis.unreadable("runs the text of a variable")
                    }
                    _ => {}
                }
                if !self
                    .analysis
                    .spend(values.iter().map(String::len).sum::<usize>() * operand.len() / 64)
                {
                    return Vec::new();
                }
                if operation == ParameterOperation::Other && operand.is_empty() {
                    return vec![Piece::of(self.named_by(&values.concat(), world), quoted)];
                }
                values.iter().map(|value| transformed(value, operation, &operand)).collect()
            }
        };
        if world.zsh.is_some() {
            return self.zsh_pieces(values, zsh.as_deref(), quoted, world);
        }
        if spread == "*" && quoted {
            return vec![Piece::Quoted(values.join(" "))];
        }
        let pieces = values.into_iter().flat_map(|value| [Piece::Break, Piece::of(value, quoted)]);
        pieces.skip(1).collect()
    }

    /// `${!name}`, of which only a secret is followed.
    fn named_by(&self, name: &str, world: &World) -> String {
        let value =
            self.variable(name, world).unwrap_or_else(|| self.analysis.leaks.variable(name));
        match word::has_marks(&value) {
            true => word::marks(&value),
            false if !word::is_known(name) && world.variables.has_loaded_secrets() => SECRET.into(),
            false => word::unknown(),
        }
    }

    fn operand(&mut self, operand: &[WordPart], world: &mut World, io: &Io) -> Vec<Piece> {
        let splits = world.zsh.is_none_or(|it| it.word_split);
        let split = |piece| match piece {
            Piece::Bare(text) if splits => Piece::Expanded(text),
            other => other,
        };
        self.pieces(operand, world, io).into_iter().map(split).collect()
    }
}

fn element(values: Vec<String>, subscript: Option<&str>) -> Option<Vec<String>> {
    match subscript.map_or(Ok(0), str::parse::<usize>) {
        Ok(index) if values.iter().take(index).all(|it| !word::is_unknown(it)) => {
            values.into_iter().nth(index).map(|value| vec![value])
        }
        _ => Some(vec![word::unknown()]),
    }
}

fn transformed(value: &str, operation: ParameterOperation, operand: &str) -> String {
    let result = match operation {
        ParameterOperation::Length => Some(NUMBER.into()),
        // With `:?` the command does not run unless there is a value.
        ParameterOperation::Required => Some(value.to_owned()),
        ParameterOperation::StripPrefix { longest } => strip(value, operand, !longest, |cut| cut),
        ParameterOperation::StripSuffix { longest } => {
            strip(value, operand, longest, |(a, b)| (b, a))
        }
        ParameterOperation::Replace { everywhere } => replace(value, operand, everywhere),
        _ => None,
    };
    result.unwrap_or_else(|| match value.parse::<char>() {
        // `${file%.md}` is still a file in the tree that was searched.
        Ok(hole)
            if word::SELECTIONS.contains(&hole)
                && matches!(operation, ParameterOperation::StripSuffix { .. }) =>
        {
            format!("{hole}{FRAGMENT}")
        }
        _ if word::has_marks(value) && !is_glimpse(operand) => word::marks(value),
        _ => word::unknown(),
    })
}

/// Whether it takes no more than tells one key from another, as `${KEY:0:8}` and `${KEY: -4}` do.
fn is_glimpse(operand: &str) -> bool {
    let count = [":0:", "::", ": -"].iter().find_map(|start| operand.strip_prefix(start));
    count.is_some_and(|count| count.parse::<u8>().is_ok_and(|count| count <= 12))
}

/// Cuts `value` at the first place where the part to drop fits. `order` puts that part first.
fn strip<'v>(
    value: &'v str,
    pattern: &str,
    from_start: bool,
    order: impl Fn((&'v str, &'v str)) -> (&'v str, &'v str),
) -> Option<String> {
    if value.len() > LONGEST_STRIPPED {
        return None;
    }
    let mut cuts: Vec<_> = (0..=value.len()).filter_map(|at| value.split_at_checked(at)).collect();
    if !from_start {
        cuts.reverse();
    }
    for (dropped, kept) in cuts.into_iter().map(order) {
        if patterns::matches(pattern, dropped)? {
            return Some(kept.to_owned());
        }
    }
    Some(value.to_owned())
}

fn replace(value: &str, operand: &str, everywhere: bool) -> Option<String> {
    let is_plain = operand.matches('/').count() < 2 && !operand.contains(['#', '%', '&']);
    let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
    let (old, new) = (patterns::literal(old)?, patterns::literal(new)?);
    (is_plain && !old.is_empty() && word::is_known(value) && word::is_known(&old)).then(|| {
        word::replaced(
            value,
            &old,
            &new,
            if everywhere { usize::MAX } else { 1 },
            MAX_COMMAND_BYTES,
        )
    })?
}
