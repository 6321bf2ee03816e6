//! Tool inputs that would take too much memory to decode and judge.

use serde_json::value::RawValue;
use vetogate_effects::{MAX_COMMAND_BYTES, ToolInput};

/// A decoded JSON value takes up to 400 bytes, however short its text is.
const MAX_VALUES: usize = 100_000;
/// Only the text of one file may make an input longer than this.
pub const MAX_INPUT_BYTES: usize = 16 << 20;

pub(crate) fn tool_input(input: &RawValue) -> ToolInput {
    ToolInput::Oversized { digest: vetogate_sys::digest(input.get()) }
}

/// `action` is `None` for a tool that is judged by all of its arguments.
pub(crate) fn is_too_long(input: &RawValue, tool_input: Option<&ToolInput>) -> bool {
    input.get().len() > MAX_INPUT_BYTES
        && !matches!(tool_input, Some(ToolInput::Write { path, .. }) if path.len() <= MAX_COMMAND_BYTES)
}

pub(crate) fn has_too_many_values(input: &RawValue) -> bool {
    let (mut in_string, mut is_escaped) = (false, false);
    let mut starts = input.get().bytes().filter(|&byte| {
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        !in_string && matches!(byte, b',' | b'[' | b'{')
    });
    input.get().len() > MAX_VALUES && starts.nth(MAX_VALUES).is_some()
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use serde_json::value::to_raw_value;

    use super::*;

    #[test]
    fn values_count_and_commas_in_text_do_not() {
        let counts = |value| has_too_many_values(&to_raw_value(&value).unwrap());
        assert!(counts(json!({ "a": "\\", "rows": vec![1; MAX_VALUES] })));
        assert!(!counts(json!({ "rows": vec![1; MAX_VALUES - 9] })));
        assert!(!counts(json!({ "text": "\",[".repeat(MAX_VALUES) })));
    }
}
