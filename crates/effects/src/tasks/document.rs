//! Task files in JSON, TOML or YAML, as one kind of value.

use std::path::Path;

use serde_json::Value;

use crate::analysis::Analysis;
use crate::variables::is_secret_name;
use crate::word;

/// The file's contents, by the format that its name gives. `None` if it does not parse.
pub(super) fn read(analysis: &mut Analysis<'_>, path: &Path) -> Option<Value> {
    let text = analysis.file_text(path)?.replace("\r\n", "\n");
    match path.extension().or(path.file_name())?.to_str()? {
        "toml" | "Pipfile" => toml::from_str(&text).ok(),
        "yml" | "yaml" => serde_saphyr::from_str(&text).ok(),
        _ => jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()?,
    }
}

/// The elements of a list, or the value itself where one may stand for a list of one.
pub(super) fn items(value: Option<&Value>) -> &[Value] {
    match value {
        Some(Value::Array(items)) => items,
        Some(one) => std::slice::from_ref(one),
        None => &[],
    }
}

pub(super) fn texts(value: Option<&Value>) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

pub(super) fn text<'v>(table: &'v Value, key: &str) -> Option<&'v str> {
    table.get(key)?.as_str()
}

pub(super) fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_object).into_iter().flatten()
}

/// A table of variables. One that is computed, or is a secret, has a hole for its value.
pub(super) fn variables(table: Option<&Value>) -> impl Iterator<Item = (String, String)> {
    entries(table).map(|(name, value)| {
        let text = match value {
            Value::String(text) if !is_secret_name(name) => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => word::unknown(),
        };
        (name.clone(), text)
    })
}
