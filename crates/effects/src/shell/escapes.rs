//! Backslash escapes, as in `$'…'`, `printf` and `echo -e`.

use std::iter::Peekable;
use std::str::Chars;

use crate::word;

pub fn decode(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(next) = characters.next() {
        if next != '\\' {
            decoded.push(next);
        } else if characters.peek().is_some_and(|digit| digit.is_digit(8)) {
            decoded.push(number(&mut characters, 8, 3));
        } else {
            match characters.next() {
                Some('a') => decoded.push('\x07'),
                Some('b') => decoded.push('\x08'),
                Some('e' | 'E') => decoded.push('\x1b'),
                Some('f') => decoded.push('\x0c'),
                Some('n') => decoded.push('\n'),
                Some('r') => decoded.push('\r'),
                Some('t') => decoded.push('\t'),
                Some('v') => decoded.push('\x0b'),
                Some('x') => decoded.push(number(&mut characters, 16, 2)),
                Some('u') => decoded.push(number(&mut characters, 16, 4)),
                Some('U') => decoded.push(number(&mut characters, 16, 8)),
                Some('c') => decoded.push(word::UNKNOWN),
                Some(same @ ('\\' | '\'' | '"' | '?')) => decoded.push(same),
                other => decoded.extend(std::iter::once('\\').chain(other)),
            }
        }
    }
    decoded
}

fn number(characters: &mut Peekable<Chars<'_>>, radix: u32, max_digits: usize) -> char {
    let digits = std::iter::from_fn(|| characters.next_if(|digit| digit.is_digit(radix)));
    let digits: String = digits.take(max_digits).collect();
    let code = u32::from_str_radix(&digits, radix).ok();
    // A byte above ASCII is only a piece of a character.
    let code = code.filter(|&code| code < 0x80 || max_digits > 3);
    code.and_then(char::from_u32).filter(|&it| !word::is_hole(it)).unwrap_or(word::UNKNOWN)
}
