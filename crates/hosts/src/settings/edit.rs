//! Additions to a settings file, each of which can be taken out again.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SettingsEdit {
    /// Gives a key a value, unless it has one.
    Set { keys: Vec<String>, value: Value },
    /// Adds to a list, unless it is there.
    Add { keys: Vec<String>, value: Value },
    /// Takes out of a list, if it is there.
    Take { keys: Vec<String>, value: Value },
    /// Registers a hook, in place of any whose command holds `marker`.
    Hook { event: String, handler: Value, marker: String },
}

fn owned(keys: &[&str]) -> Vec<String> {
    keys.iter().map(|&key| key.to_owned()).collect()
}

impl SettingsEdit {
    pub fn set(keys: &[&str], value: impl Into<Value>) -> Self {
        Self::Set { keys: owned(keys), value: value.into() }
    }

    pub fn add(keys: &[&str], value: impl Into<Value>) -> Self {
        Self::Add { keys: owned(keys), value: value.into() }
    }

    pub fn take(keys: &[&str], value: impl Into<Value>) -> Self {
        Self::Take { keys: owned(keys), value: value.into() }
    }

    fn keys(&self) -> Vec<String> {
        match self {
            Self::Set { keys, .. } | Self::Add { keys, .. } | Self::Take { keys, .. } => {
                keys.clone()
            }
            Self::Hook { event, .. } => owned(&["hooks", event]),
        }
    }

    /// Returns whether the settings changed.
    pub fn apply(&self, settings: &mut Value) -> Result<bool> {
        let keys = self.keys();
        let mut list = || {
            let list = reach(settings, &keys, &json!([]))?.as_array_mut();
            list.map(std::mem::take).with_context(|| format!("`{}` is not a list", keys.join(".")))
        };
        let (items, changed) = match self {
            Self::Set { value, .. } => {
                let absent = find(settings, &keys).is_none();
                return reach(settings, &keys, value).map(|_| absent);
            }
            Self::Add { value, .. } => {
                let mut items = list()?;
                let absent = !items.contains(value);
                items.extend(absent.then(|| value.clone()));
                (items, absent)
            }
            Self::Take { value, .. } => {
                let (taken, kept): (Vec<_>, _) =
                    list()?.into_iter().partition(|item| item == value);
                (kept, !taken.is_empty())
            }
            Self::Hook { handler, marker, .. } => {
                let (mut groups, group) = (list()?, json!({ "hooks": [handler] }));
                // A host may trust a hook by its position, so one that is right stays where it is.
                let absent = !groups.contains(&group);
                if absent {
                    remove_hooks(&mut groups, marker);
                    groups.push(group);
                }
                (groups, absent)
            }
        };
        *reach(settings, &keys, &Value::Null)? = Value::Array(items);
        Ok(changed)
    }

    /// Takes the edit out, with any list or table around it that is now empty and that `original`
    /// did not have. A value that the user has since changed stays.
    pub fn revert(&self, settings: &mut Value, original: &Value) {
        let mut keys = self.keys();
        if let Self::Take { value, .. } = self {
            // Where the list has become something else, there is nowhere to put it back.
            return drop(Self::Add { keys, value: value.clone() }.apply(settings));
        }
        let mut is_ours = false;
        match (self, keys.iter().try_fold(&mut *settings, |value, key| value.get_mut(key))) {
            (Self::Set { value, .. }, Some(present)) => is_ours = present == value,
            (Self::Add { value, .. }, Some(Value::Array(items))) => {
                items.retain(|item| item != value)
            }
            (Self::Hook { marker, .. }, Some(Value::Array(groups))) => remove_hooks(groups, marker),
            _ => {}
        }
        loop {
            let is_empty =
                find(settings, &keys).is_some_and(|left| *left == json!([]) || *left == json!({}));
            let goes = is_ours || (is_empty && find(original, &keys).is_none());
            let Some(last) = keys.pop().filter(|_| goes) else { return };
            let parent = keys.iter().try_fold(&mut *settings, |value, key| value.get_mut(key));
            if let Some(Value::Object(parent)) = parent {
                parent.shift_remove(&last);
            }
            is_ours = false;
        }
    }

    /// The key that this edit sets, if the settings hold another value there.
    pub fn overruled_in(&self, settings: &Value) -> Option<String> {
        match self {
            Self::Set { keys, value } if find(settings, keys) != Some(value) => {
                Some(keys.join("."))
            }
            _ => None,
        }
    }
}

fn find<'a>(settings: &'a Value, keys: &[String]) -> Option<&'a Value> {
    keys.iter().try_fold(settings, |value, key| value.get(key))
}

/// The value at `keys`, made from `default` if it is missing.
fn reach<'a>(settings: &'a mut Value, keys: &[String], default: &Value) -> Result<&'a mut Value> {
    let mut value = settings;
    for (depth, key) in keys.iter().enumerate() {
        let Value::Object(table) = value else {
            bail!("`{}` is not a table of settings", keys.split_at(depth).0.join("."));
        };
        let is_last = depth + 1 == keys.len();
        value = table
            .entry(key)
            .or_insert_with(|| if is_last { default.clone() } else { Map::new().into() });
    }
    Ok(value)
}

fn remove_hooks(groups: &mut Vec<Value>, marker: &str) {
    let is_marked = |handler: &Value| {
        let arguments = handler.get("args").and_then(Value::as_array).into_iter().flatten();
        arguments
            .chain(handler.get("command"))
            .filter_map(Value::as_str)
            .any(|word| word.contains(marker))
    };
    groups.retain_mut(|group| match group.get_mut("hooks") {
        Some(Value::Array(handlers)) if handlers.iter().any(is_marked) => {
            handlers.retain(|handler| !is_marked(handler));
            !handlers.is_empty()
        }
        _ => true,
    });
}
