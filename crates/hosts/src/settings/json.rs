//! JSON, edited through its concrete syntax tree.

use anyhow::Result;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};
use vetogate_policy::ONLY_COMMENTS;

use super::minimal::list_changes;

/// Exactly as strict as the clients, so that a file which they would drop is an error here too.
pub fn parse(text: &str, allow_comments: bool) -> Result<Value> {
    if !allow_comments && !text.trim().is_empty() {
        return Ok(serde_json::from_str(text)?);
    }
    Ok(CstRootNode::parse(text, &ONLY_COMMENTS)?.to_serde_value().unwrap_or_else(|| json!({})))
}

pub fn rewrite(text: &str, before: &Value, after: &Value) -> Result<String> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    update(&root.object_value_or_set(), before, after);
    Ok(root.to_string())
}

fn update(object: &CstObject, before: &Value, after: &Value) {
    for property in object.properties() {
        if property.decoded_name().is_some_and(|name| after.get(name).is_none()) {
            property.remove();
        }
    }
    for (name, new) in after.as_object().into_iter().flatten() {
        let Some((property, old)) = object.get(name).zip(before.get(name)) else {
            object.append(name, input(new));
            continue;
        };
        match (old, new) {
            _ if old == new => {}
            (Value::Object(_), Value::Object(_)) => {
                update(&property.object_value_or_set(), old, new)
            }
            (Value::Array(old), Value::Array(new)) => {
                let (list, (stays, added)) =
                    (property.array_value_or_set(), list_changes(old, new));
                list.elements()
                    .into_iter()
                    .zip(stays)
                    .filter(|(_, stays)| !stays)
                    .for_each(|(item, _)| item.remove());
                for item in added {
                    list.append(input(item));
                }
            }
            _ => property.set_value(input(new)),
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(table) => CstInputValue::Object(
            table.iter().map(|(name, value)| (name.clone(), input(value))).collect(),
        ),
    }
}
