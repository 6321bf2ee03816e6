//! Search patterns in the syntax of `regex-lite`. A result that does not compile matches all.

use std::iter::Peekable;
use std::str::Chars;

use crate::catalogue::Args;
use crate::word;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RegexDialect {
    Fixed,
    Basic,
    Extended,
    /// Perl's syntax and Rust's, which are near enough to be used as they are.
    Perl,
}

/// One expression that matches every line which the search would.
pub(super) fn translate(
    patterns: &[&str],
    dialect: RegexDialect,
    args: &Args<'_>,
) -> Option<String> {
    let text = patterns.join("\n");
    let spans_lines = args.has("--null-data")
        || (args.has("--multiline")
            && ["\\n", "\\s", "(?s", "[^", "\n"].iter().any(|it| text.contains(it)));
    if patterns.is_empty()
        || spans_lines
        || args.has("--file --not --multiline-dotall --fuzzy --bool")
    {
        return None;
    }
    let each = text.split('\n').map(|pattern| match dialect {
        RegexDialect::Fixed => Some(regex_lite::escape(pattern)),
        RegexDialect::Perl => Some(pattern.replace("\\K", "")),
        RegexDialect::Basic | RegexDialect::Extended => {
            posix(pattern, dialect == RegexDialect::Basic)
        }
    });
    let any = each.collect::<Option<Vec<_>>>()?.join("|").replace(word::is_hole, ".*");
    let ignores_case = args.has("--ignore-case")
        || ((args.has("--smart-case") || args.name == "ag") && !text.contains(char::is_uppercase));
    let flags = if ignores_case { "(?i)" } else { "" };
    Some(if args.has("--line-regexp") {
        format!("{flags}^(?:{any})$")
    } else if args.has("--word-regexp") {
        format!(r"{flags}(?:^|\W)(?:{any})(?:\W|$)")
    } else {
        format!("{flags}{any}")
    })
}

/// `None` for a pattern with a back-reference or a bracket that is not closed.
fn posix(pattern: &str, is_basic: bool) -> Option<String> {
    let mut result = String::new();
    let mut rest = pattern.chars().peekable();
    let mut at_start = true;
    while let Some(first) = rest.next() {
        let (is_escaped, character) =
            if first == '\\' { (true, rest.next()?) } else { (false, first) };
        let is_operator = match character {
            '(' | ')' | '|' | '}' => is_escaped == is_basic,
            '+' | '?' => is_escaped == is_basic && !at_start,
            '{' => {
                is_escaped == is_basic
                    && rest.peek().is_some_and(|it| matches!(it, '0'..='9' | ','))
            }
            '*' => !is_escaped && !at_start,
            '^' => !is_escaped && (!is_basic || at_start),
            '$' => !is_escaped && (!is_basic || ends_branch(rest.clone())),
            _ => character == '.' && !is_escaped,
        };
        match character {
            _ if is_operator => result.push(character),
            '[' if !is_escaped => bracket(&mut rest, &mut result)?,
            '1'..='9' | '`' | '\'' if is_escaped => return None,
            '<' | '>' if is_escaped => result.push_str(r"\b"),
            'w' | 'W' | 's' | 'S' | 'b' | 'B' if is_escaped => result.extend(['\\', character]),
            // A digit to BSD grep, and a `d` to GNU grep.
            'd' if is_escaped => result.push_str(r"[d\d]"),
            _ => result.push_str(&regex_lite::escape(&character.to_string())),
        }
        at_start = is_operator && matches!(character, '(' | '|' | '^');
    }
    Some(result)
}

fn ends_branch(mut rest: Peekable<Chars<'_>>) -> bool {
    matches!((rest.next(), rest.next()), (None, _) | (Some('\\'), Some(')' | '|')))
}

/// In a POSIX bracket a backslash is itself, and so is a `]` that comes first.
fn bracket(rest: &mut Peekable<Chars<'_>>, result: &mut String) -> Option<()> {
    result.push('[');
    result.extend(rest.next_if_eq(&'^'));
    if rest.next_if_eq(&']').is_some() {
        result.push_str(r"\]");
    }
    loop {
        match rest.next()? {
            ']' => break,
            '[' if rest.peek() == Some(&':') => {
                result.push('[');
                result.extend(rest.by_ref().take_while(|it| *it != ']'));
                result.push(']');
            }
            special @ ('\\' | '[' | '&' | '~') => result.extend(['\\', special]),
            other => result.push(other),
        }
    }
    result.push(']');
    Some(())
}

/// Whether a pattern such as `^[A-Z_]*=` can match no more of `NAME=value` than the name.
pub(super) fn stops_at_equals(pattern: &str) -> bool {
    let Some(rest) = pattern.strip_prefix('^') else { return false };
    let name = rest.strip_suffix('=').unwrap_or(rest).replace("[^=]", "").replace("[^#=]", "");
    let name =
        ["A-Z", "a-z", "0-9", r"\w", r"\+"].iter().fold(name, |name, it| name.replace(it, ""));
    name.chars().all(|it| it.is_ascii_alphanumeric() || "_[]*+".contains(it))
}
