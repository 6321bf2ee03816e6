//! POSIX regular expressions, as `grep` and `sed` take them, in the syntax of `regex-lite`.

use std::iter::Peekable;
use std::str::Chars;

/// `None` for a pattern with a back-reference or a bracket that is not closed.
pub(crate) fn translated(pattern: &str, is_basic: bool) -> Option<String> {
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
