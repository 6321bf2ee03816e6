//! Which shell runs a call, and how the call is read where it may be either.

use super::parse::{SyntaxError, parse};
use super::portable::is_portable;
use crate::analysis::Analysis;
use crate::hosts::{self, ShellChoice};
use crate::limits::MAX_HELD_BYTES;
use crate::shell_syntax::Dialect;
use crate::{Effect, EffectKind, Inquiry};

/// Past this many comparisons, the effects of a second reading are all kept.
const MAX_COMPARISONS: usize = 1 << 20;

/// Gives the effects of a command in each shell that may run it. `read` reads it in one.
pub(crate) fn read_in_each<'a>(
    choice: ShellChoice,
    command: &str,
    facts: &Inquiry<'_>,
    read: impl Fn(Dialect) -> Analysis<'a>,
) -> Vec<Effect> {
    let named = |variable: &str| Dialect::of(&facts.variable(variable)?);
    let certain = match choice {
        ShellChoice::Bash => Some(Dialect::Bash),
        ShellChoice::Users => {
            hosts::each(|host| host.shell_variables).chain(&["SHELL"]).find_map(|it| named(it))
        }
        ShellChoice::Any => None,
    };
    let has_zsh =
        |it: &Analysis<'_>| named("SHELL") == Some(Dialect::Zsh) || it.installed("zsh").is_some();
    let in_bash = {
        let first = read(certain.unwrap_or(Dialect::Bash));
        if certain.is_some() || first.has_given_up() || is_portable(command) || !has_zsh(&first) {
            return first.effects;
        }
        first.effects
    };
    let in_zsh = read(Dialect::Zsh);
    let agree = in_bash.iter().map(|it| &it.kind).eq(in_zsh.effects.iter().map(|it| &it.kind));
    if agree {
        return in_bash;
    }
    // Bash runs nothing of a line that it cannot parse.
    let is_broken =
        || matches!(parse(command, MAX_HELD_BYTES / 4, false), Err(SyntaxError::Expected(_)));
    match !command.trim_end().contains('\n') && is_broken() {
        true => in_zsh.effects,
        false => together(in_bash, in_zsh.effects),
    }
}

/// All of one reading, and what only the other does.
fn together(mut all: Vec<Effect>, mut other: Vec<Effect>) -> Vec<Effect> {
    if all.len().saturating_mul(other.len()) <= MAX_COMPARISONS {
        let is_known = |kind: &EffectKind| all.iter().any(|it| it.kind == *kind);
        other.retain(|effect| !is_known(&effect.kind));
    }
    all.append(&mut other);
    all
}
