//! The methods of text, lists and maps.

use super::state::Script;
use super::value::{Arguments, Library, ScriptValue};
use crate::languages::tokens::TextCursor;
use crate::word;

impl Script<'_, '_> {
    pub(super) fn method(
        &mut self,
        holder: &ScriptValue,
        name: &str,
        arguments: &Arguments,
    ) -> ScriptValue {
        let first = arguments.at(0);
        let known = |value: &ScriptValue| {
            value.as_text().filter(|it| word::is_known(it)).map(str::to_owned)
        };
        match (holder, name) {
            (ScriptValue::Path(_) | ScriptValue::Library(_), _) => {
                let module = if matches!(holder, ScriptValue::Path(_)) { "pathlib" } else { "ENV" };
                let mut arguments = arguments.clone();
                arguments.positional.insert(0, holder.clone());
                let method = Library { module: module.into(), name: name.into(), address: None };
                self.call_library(&method, &arguments)
            }
            (ScriptValue::Contents(_), "read" | "readline" | "readlines" | "replace" | "split")
            | (_, "toString" | "to_s" | "decode" | "encode" | "valueOf" | "sort" | "copy") => {
                holder.clone()
            }
            (_, "strip" | "trim" | "chomp" | "rstrip" | "lstrip") => match holder {
                ScriptValue::Text(text) if arguments.positional.is_empty() => {
                    ScriptValue::of(text.trim())
                }
                ScriptValue::Text(text) if name == "rstrip" => {
                    let ends = first.text();
                    ScriptValue::of(
                        text.trim_end_matches(|it| ends.contains(it) && !word::is_hole(it)),
                    )
                }
                _ => holder.clone(),
            },
            (ScriptValue::Text(text), "lower" | "toLowerCase") => {
                ScriptValue::of(text.to_lowercase())
            }
            (ScriptValue::Text(text), "upper" | "toUpperCase") => {
                ScriptValue::of(text.to_uppercase())
            }
            (ScriptValue::Text(text), "format") => self.brace_formatted(text, arguments),
            (ScriptValue::Text(separator), "join") if matches!(first, ScriptValue::List(_)) => {
                self.joined(first.items(), separator)
            }
            (ScriptValue::List(items), "join") => self.joined(items, &first.text()),
            (ScriptValue::Text(text), "split") => match (arguments.positional.len(), known(&first))
            {
                (0, _) => ScriptValue::list(text.split_whitespace().map(ScriptValue::of)),
                (1, Some(separator)) => {
                    ScriptValue::list(text.split(&separator).map(ScriptValue::of))
                }
                _ => ScriptValue::Unknown,
            },
            (ScriptValue::Text(text), "replace" | "replaceAll") => {
                match known(&first).filter(|it| !it.is_empty()) {
                    Some(old) if !text.contains(word::SECRET) => {
                        let pieces: Vec<_> = text.split(&old).map(ScriptValue::of).collect();
                        self.joined(&pieces, &arguments.at(1).text())
                    }
                    _ => ScriptValue::Unknown,
                }
            }
            (ScriptValue::Text(text), "startswith" | "startsWith" | "endswith" | "endsWith") => {
                let fits = |affix: &ScriptValue| {
                    let affix = known(affix).filter(|_| word::is_known(text))?;
                    Some(if name.starts_with('s') {
                        text.starts_with(&affix)
                    } else {
                        text.ends_with(&affix)
                    })
                };
                any(first.items().iter().map(fits)).into()
            }
            (_, "includes") => holder.holds(&first).into(),
            (ScriptValue::List(_), "slice") if arguments.positional.len() == 1 => match first {
                ScriptValue::Number(start) => holder.rest_from(start),
                _ => ScriptValue::Unknown,
            },
            (ScriptValue::List(_), "concat") => {
                ScriptValue::list(holder.items().iter().chain(first.items()).cloned())
            }
            (ScriptValue::Map(_), "get") => self.index(holder, &first),
            (ScriptValue::Map(_), "items" | "keys" | "values") => holder.listing(name),
            _ => self.call_library(
                &Library { module: "".into(), name: name.into(), address: None },
                arguments,
            ),
        }
    }

    pub(super) fn percent_formatted(
        &mut self,
        format: &str,
        values: &[ScriptValue],
    ) -> ScriptValue {
        let (mut cursor, mut values, mut parts) = (TextCursor(format), values.iter(), Vec::new());
        while !cursor.0.is_empty() {
            parts.push(ScriptValue::of(cursor.take_while(|it| it != '%')));
            if cursor.eat("%%") {
                parts.push(ScriptValue::of("%"));
            } else if cursor.eat("%") {
                cursor.take_while(|it| !it.is_alphabetic());
                cursor.take();
                parts.push(values.next().cloned().unwrap_or_default());
            }
        }
        self.joined(&parts, "")
    }

    fn brace_formatted(&mut self, format: &str, arguments: &Arguments) -> ScriptValue {
        let (mut cursor, mut places, mut parts) = (TextCursor(format), 0.., Vec::new());
        while !cursor.0.is_empty() {
            parts.push(ScriptValue::of(cursor.take_while(|it| it != '{').replace("}}", "}")));
            if cursor.eat("{{") {
                parts.push(ScriptValue::of("{"));
            } else if cursor.eat("{") {
                let name = cursor.until("}").split([':', '!']).next().unwrap_or_default();
                let place = if name.is_empty() { places.next() } else { name.parse().ok() };
                parts.push(
                    arguments.get(place.unwrap_or(usize::MAX), name).cloned().unwrap_or_default(),
                );
            }
        }
        self.joined(&parts, "")
    }
}

/// Whether any is true, if that can be told.
fn any(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut all_false = Some(false);
    for truth in truths {
        match truth {
            Some(true) => return truth,
            Some(false) => {}
            None => all_false = None,
        }
    }
    all_false
}

impl ScriptValue {
    pub(super) fn holds(&self, item: &Self) -> Option<bool> {
        match (self, item) {
            (Self::List(items), _) if !items.is_empty() => {
                any(items.iter().map(|it| it.equals(item)))
            }
            (Self::Text(text), Self::Text(part))
                if word::is_known(text) && word::is_known(part) =>
            {
                Some(text.contains(&**part))
            }
            _ => None,
        }
    }

    /// A hole among the items may stand for any number of them.
    pub(super) fn length(&self) -> Self {
        match self {
            Self::List(items)
                if !items.is_empty() && items.iter().all(|it| word::is_known(&it.text())) =>
            {
                items.len().try_into().map_or(Self::Unknown, Self::Number)
            }
            _ => Self::Unknown,
        }
    }

    pub(super) fn rest_from(&self, start: i64) -> Self {
        match (self, usize::try_from(start)) {
            // Unlike a list that starts empty, what is left of one is known to hold nothing.
            (Self::List(items), Ok(start)) if start >= items.len() && start > 0 => {
                Self::list([Self::Nothing])
            }
            (Self::List(items), Ok(start)) => Self::list(items.iter().skip(start).cloned()),
            _ => Self::Unknown,
        }
    }

    /// The `keys`, the `values` or else both of a map.
    pub(super) fn listing(&self, part: &str) -> Self {
        Self::list(self.entries().iter().map(|(key, value)| match part {
            "keys" => Self::of(key),
            "values" => value.clone(),
            _ => Self::list([Self::of(key), value.clone()]),
        }))
    }
}
