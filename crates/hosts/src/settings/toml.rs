//! TOML, edited through `toml_edit`.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::minimal::list_changes;

pub fn rewrite(text: &str, before: &Value, after: &Value) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    update(document.as_table_mut(), before, after)?;
    Ok(document.to_string())
}

fn update(table: &mut dyn TableLike, before: &Value, after: &Value) -> Result<()> {
    for (name, _) in
        before.as_object().into_iter().flatten().filter(|(name, _)| after.get(name).is_none())
    {
        table.remove(name);
    }
    for (name, new) in after.as_object().into_iter().flatten() {
        let old = before.get(name).unwrap_or(&Value::Null);
        let present = table.get_mut(name);
        match (present, old, new) {
            _ if old == new => {}
            (Some(Item::ArrayOfTables(list)), Value::Array(old), Value::Array(new)) => {
                let (stays, added) = list_changes(old, new);
                let mut stays = stays.into_iter();
                list.retain(|_| stays.next() == Some(true));
                list.extend(item(&json!(added))?.into_array_of_tables().into_iter().flatten());
            }
            (present, ..) => match present.and_then(Item::as_table_like_mut) {
                Some(inner) if new.is_object() => update(inner, old, new)?,
                _ => drop(table.insert(name, item(new)?)),
            },
        }
    }
    Ok(())
}

/// A new TOML item. It has no position yet, so its tables are written after their parent.
fn item(value: &Value) -> Result<Item> {
    let table = |value: &Value| {
        let mut table = Table::new();
        table.set_implicit(true);
        update(&mut table, &Value::Null, value).map(|()| table)
    };
    Ok(match value {
        Value::Object(_) => Item::Table(table(value)?),
        Value::Array(items) if items.iter().all(Value::is_object) && !items.is_empty() => {
            Item::ArrayOfTables(items.iter().map(table).collect::<Result<_>>()?)
        }
        _ => Item::Value(
            ::toml::Value::try_from(value)?.to_string().parse().context("not a TOML value")?,
        ),
    })
}
