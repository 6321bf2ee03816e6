//! Checks each kind of pattern, so that none is accepted that could never match.

use toml::Spanned;
use vetogate_effects::split_command;

use super::error::{Mistake, unknown};
use super::values::{OneOrMany, Patterns, SpannedText};
use crate::matching::effect_names;
use crate::table::{BETWEEN_WORDS, RuleField};

/// The patterns of a list that may be empty, in their stored form.
pub(crate) fn list(field: RuleField, patterns: Option<&Patterns>) -> Result<Vec<String>, Mistake> {
    let Some(Patterns(patterns)) = patterns else { return Ok(Vec::new()) };
    match patterns.get_ref() {
        OneOrMany::One(text) => Ok(vec![one(field, &Spanned::new(patterns.span(), text.clone()))?]),
        OneOrMany::Many(texts) => texts.iter().map(|text| one(field, text)).collect(),
    }
}

/// A condition of a rule or an exception. An empty list would read as no condition at all.
pub(crate) fn condition(
    field: RuleField,
    patterns: &Option<Patterns>,
) -> Result<(RuleField, Vec<String>), Mistake> {
    let stored = list(field, patterns.as_ref())?;
    let negated = |pattern: &String| field == RuleField::Path && pattern.starts_with('!');
    match patterns {
        Some(Patterns(place)) if stored.iter().all(negated) => {
            Err(Mistake::at(place, "this matches nothing; add a pattern or remove the key"))
        }
        _ => Ok((field, stored)),
    }
}

pub(crate) fn one(field: RuleField, text: &SpannedText) -> Result<String, Mistake> {
    use RuleField::{Branch, Command, Effect, Host, Path, SafeCommand, Target, Tool};
    let pattern = text.get_ref().trim();
    let can_exclude = matches!(field, Command | SafeCommand | Tool | Host | Branch | Target);
    let (negation, pattern) = match pattern.strip_prefix('!').filter(|_| can_exclude) {
        Some(rest) => ("!", rest.trim_start()),
        None => ("", pattern),
    };
    let stored = if pattern.is_empty() {
        Err("this must not be empty".to_owned())
    } else if pattern.contains(|letter: char| letter.is_control() && !letter.is_whitespace()) {
        Err("this holds a control character".to_owned())
    } else {
        match field {
            Command | SafeCommand => command(pattern),
            Path => path(pattern),
            Effect => effect(pattern),
            Host => host(pattern),
            Branch => Ok(pattern.trim_start_matches("refs/heads/").to_owned()),
            _ => Ok(pattern.to_owned()),
        }
    };
    stored.map(|it| negation.to_owned() + &it).map_err(|message| Mistake::at(text, message))
}

fn command(pattern: &str) -> Result<String, String> {
    // Text copied from a web page may have no-break spaces between its words.
    let is_odd_space = |letter: char| letter.is_whitespace() && !letter.is_ascii();
    let words = split_command(&pattern.replace(is_odd_space, " "))
        .ok_or("a pattern is one command, without pipes, redirections or expansions")?;
    let program = words.first().ok_or("this names no command")?;
    if program.is_empty() || program.ends_with('/') {
        return Err("a command pattern starts with the name of a program".to_owned());
    }
    Ok(words.join(BETWEEN_WORDS))
}

pub(crate) fn path(pattern: &str) -> Result<String, String> {
    let (negation, glob) = pattern.strip_prefix('!').map_or(("", pattern), |glob| ("!", glob));
    if glob.replace("\\{", "").contains('{') {
        return Err("as in .gitignore, braces list no alternatives; write a pattern for each, \
                    or `\\{` for a brace"
            .to_owned());
    }
    fast_glob::validate(glob).map_err(|error| format!("this is not a path pattern: {error}"))?;
    let glob = glob.strip_prefix("./").map_or_else(|| glob.to_owned(), |rest| format!("/{rest}"));
    if glob.trim_matches('/').is_empty() || glob.split('/').any(|part| [".", ".."].contains(&part))
    {
        return Err("write a path from the project's root, from `~/` or from `/`, without `.` or \
                    `..`; `**` is every file"
            .to_owned());
    }
    Ok(format!("{negation}{glob}"))
}

fn effect(name: &str) -> Result<String, String> {
    if effect_names().any(|known| known == name) {
        Ok(name.to_owned())
    } else {
        Err(unknown("effect", name, effect_names()))
    }
}

fn host(pattern: &str) -> Result<String, String> {
    if pattern.contains(['/', '@']) || pattern.matches(':').count() == 1 {
        return Err("write the host's name alone, such as `api.example.com`".to_owned());
    }
    Ok(pattern.trim_end_matches('.').to_lowercase())
}
