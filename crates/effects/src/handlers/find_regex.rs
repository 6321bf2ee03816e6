//! The regular expressions of `find -regex`, which match a whole path.

use crate::{posix_regex, word};

#[derive(Debug, Clone, Copy)]
pub(super) enum Dialect {
    /// That of Emacs for GNU's `find`, and the basic one for BSD's.
    Default,
    Basic,
    Extended,
    Unknown,
}

impl Dialect {
    /// The dialect that `-regextype` names.
    pub fn named(name: &str) -> Self {
        match name {
            "findutils-default" | "emacs" => Self::Default,
            "posix-basic" | "ed" | "sed" | "grep" => Self::Basic,
            "posix-extended" | "posix-egrep" | "egrep" | "posix-awk" | "gnu-awk" => Self::Extended,
            _ => Self::Unknown,
        }
    }

    /// The expression in `regex-lite` syntax, or `None` if it cannot be told what it matches.
    pub fn translated(self, pattern: &str, ignores_case: bool) -> Option<String> {
        // `regex-lite` folds only ASCII letters.
        if !word::is_known(pattern) || (ignores_case && !pattern.is_ascii()) {
            return None;
        }
        let basic = |pattern: &str| posix_regex::translated(pattern, true);
        let expression = match self {
            Self::Default => format!("{}|{}", basic(&emacs_as_basic(pattern))?, basic(pattern)?),
            Self::Basic => basic(pattern)?,
            Self::Extended => posix_regex::translated(pattern, false)?,
            Self::Unknown => return None,
        };
        Some(format!("^(?s{}:{expression})$", if ignores_case { "i" } else { "" }))
    }
}

/// `+` and `?` are operators in Emacs without a backslash, and in a basic expression with one.
fn emacs_as_basic(pattern: &str) -> String {
    let mut basic = String::new();
    let mut rest = pattern.chars();
    while let Some(character) = rest.next() {
        match character {
            '+' | '?' => basic.extend(['\\', character]),
            '\\' => match rest.next() {
                Some(plain @ ('+' | '?')) => basic.push(plain),
                other => basic.extend(['\\'].into_iter().chain(other)),
            },
            _ => basic.push(character),
        }
    }
    basic
}
