//! Values for which a host drops a whole settings file, hooks included.

use std::fmt;

use serde_json::Value;
use vetogate_effects::hosts::HostFiles;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mistyped {
    /// With dots, and the index of a list's item: `permissions.additionalDirectories.0`.
    pub key: String,
    /// What it takes, in words.
    pub expected: String,
}

impl fmt::Display for Mistyped {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` must be {}", self.key, self.expected)
    }
}

/// Each value in `settings` that makes `host` ignore them all.
pub fn mistyped(host: &HostFiles, settings: &Value) -> Vec<Mistyped> {
    let mut found = Vec::new();
    let rows = host.types.lines().filter(|line| !line.starts_with('#'));
    for (pattern, kinds) in rows.filter_map(|line| line.split_once(' ')) {
        let is_required = pattern.ends_with('!');
        for (key, value) in reach(settings, pattern.trim_end_matches('!')) {
            if value.map_or(is_required, |it| !kinds.split(' ').any(|kind| is_of(kind, it))) {
                let expected = kinds.split(' ').map(in_words).collect::<Vec<_>>().join(" or ");
                found.push(Mistyped { key, expected });
            }
        }
    }
    found
}

/// Each key that fits the pattern, with `None` where its table is there and lacks it.
fn reach<'a>(settings: &'a Value, pattern: &str) -> Vec<(String, Option<&'a Value>)> {
    let mut places = vec![(String::new(), Some(settings))];
    for step in pattern.split('.') {
        let mut next = Vec::new();
        for (path, value) in places {
            let dot = if path.is_empty() { "" } else { "." };
            let mut add = |name: &str, value| next.push((format!("{path}{dot}{name}"), value));
            match (step, value) {
                ("*", Some(Value::Array(items))) => {
                    (0_usize..).zip(items).for_each(|(at, it)| add(&at.to_string(), Some(it)));
                }
                ("*", Some(Value::Object(table))) => {
                    table.iter().for_each(|(name, it)| add(name, Some(it)));
                }
                (name, Some(Value::Object(table))) => add(name, table.get(name)),
                _ => {}
            }
        }
        places = next;
    }
    places
}

fn is_of(kind: &str, value: &Value) -> bool {
    match kind {
        "boolean" => value.is_boolean(),
        "fraction" => value.as_f64().is_some_and(|number| (0.0..=1.0).contains(&number)),
        "list" => value.is_array(),
        "number" => value.is_number(),
        "object" => value.is_object(),
        "positive" => value.as_f64().is_some_and(|number| number > 0.0),
        "string" => value.is_string(),
        literal => value.as_str() == Some(literal.trim_matches('"')),
    }
}

fn in_words(kind: &str) -> &str {
    match kind {
        "boolean" => "true or false",
        "fraction" => "a number from 0 to 1",
        "list" => "a list",
        "number" => "a number",
        "object" => "an object",
        "positive" => "a number above 0",
        "string" => "a string",
        literal => literal,
    }
}
