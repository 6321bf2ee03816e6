//! Search patterns in the syntax of `regex-lite`. A result that does not compile matches all.

use crate::catalogue::Args;
use crate::{posix_regex, word};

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
            posix_regex::translated(pattern, dialect == RegexDialect::Basic)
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

/// Whether a pattern such as `^[A-Z_]*=` can match no more of `NAME=value` than the name.
pub(super) fn stops_at_equals(pattern: &str) -> bool {
    let Some(rest) = pattern.strip_prefix('^') else { return false };
    let name = rest.strip_suffix('=').unwrap_or(rest).replace("[^=]", "").replace("[^#=]", "");
    let name =
        ["A-Z", "a-z", "0-9", r"\w", r"\+"].iter().fold(name, |name, it| name.replace(it, ""));
    name.chars().all(|it| it.is_ascii_alphanumeric() || "_[]*+".contains(it))
}
