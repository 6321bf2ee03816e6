//! What keeps a change to someone else's file as small as possible.

use serde_json::Value;

pub fn with_line_ends_of(model: &str, text: &str) -> String {
    if model.contains("\r\n") {
        text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        text.to_owned()
    }
}

/// For each item of `before`, whether it stays; and the items to append, to arrive at `after`.
pub fn list_changes<'a>(before: &[Value], after: &'a [Value]) -> (Vec<bool>, Vec<&'a Value>) {
    let mut wanted = after.iter().peekable();
    let stays = before.iter().map(|item| wanted.next_if_eq(&item).is_some()).collect();
    (stays, wanted.collect())
}
