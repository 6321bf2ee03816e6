//! Fills arguments and variables into a task's command.

use crate::{shell, word};

/// Past this length, the rest of a value in a task file is taken as not known.
pub(super) const LONGEST_VALUE: usize = 16 * 1024;

/// A command with words added to its end, each of which stays one word.
pub(super) fn with_arguments(command: &str, arguments: &[String]) -> String {
    arguments.iter().fold(command.trim_end().to_owned(), |text, it| text + " " + &shell::quote(it))
}

/// Replaces each `{{ expression }}` by its value, or by a hole where that is not known.
pub(super) fn fill(template: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, inside)) = rest.split_once("{{")
        && let Some((expression, after)) = inside.split_once("}}")
    {
        // Values that are made of each other could otherwise double without end.
        let known = (text.len() < LONGEST_VALUE).then(|| value(expression.trim())).flatten();
        text += before;
        text += &known.unwrap_or_else(word::unknown);
        rest = after;
    }
    text + rest
}
