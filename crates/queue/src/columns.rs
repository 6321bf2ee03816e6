//! Values in the form that both databases take.

use serde_json::Value;

/// A number too large for the column becomes one that matches no request.
pub(crate) fn number(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

/// PostgreSQL refuses NUL in text.
pub(crate) fn text(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// Lowered here, because the two databases disagree about letter case beyond ASCII.
pub(crate) fn searchable(words: &str) -> String {
    text(words).to_lowercase()
}

/// Every string in a value, one a line.
pub(crate) fn strings_in(value: &Value, found: &mut String) {
    match value {
        Value::String(string) => found.extend([string, "\n"]),
        Value::Array(items) => items.iter().for_each(|item| strings_in(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| strings_in(field, found)),
        _ => {}
    }
}
