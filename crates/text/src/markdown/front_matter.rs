//! The `key: value` lines between two `---` lines at the top of a page.
//!
//! It is the flat part of YAML, in which every value is text. Full YAML would refuse a glob such as
//! `**/billing/**`, and would read the branch `1.10` as a number.

use super::Malformed;

const MOST_FIELDS: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    /// In lower case, with hyphens between its words.
    pub key: String,
    /// None of them is empty.
    pub values: Vec<String>,
    pub line: usize,
}

/// The fields, and the offset of what follows them.
pub(super) fn read(text: &str) -> Result<(Vec<Field>, usize), Malformed> {
    let mut end = 0;
    let lines = (1..).zip(text.split_inclusive('\n')).map(|(number, line)| {
        end += line.len();
        (number, line.trim(), end)
    });
    let mut lines = lines.filter(|(_, line, _)| !line.is_empty());
    let Some((opening, "---", _)) = lines.next() else { return Ok((Vec::new(), 0)) };
    let mut fields = Vec::new();
    let mut fault = None;
    for (line, content, end) in lines {
        if content == "---" {
            return fault.map_or(Ok((fields, end)), Err);
        }
        if fault.is_none() && !content.starts_with('#') {
            fault = add(&mut fields, line, content).err().map(|why| Malformed { line, why });
        }
    }
    Err(Malformed { line: opening, why: "no `---` line closes the front matter".into() })
}

fn add(fields: &mut Vec<Field>, line: usize, content: &str) -> Result<(), String> {
    if let Some(item) = content.strip_prefix("- ").or((content == "-").then_some("")) {
        let list = fields.last_mut().ok_or("a list item needs a `key:` line above it")?;
        list.values.extend(scalar(item));
        return Ok(());
    }
    let (key, value) = content.split_once(':').ok_or("front matter takes `key: value` lines")?;
    let key = key.trim().to_lowercase().replace(['_', ' '], "-");
    if let Some(first) = fields.iter().find(|field| field.key == key) {
        return Err(format!("`{key}` is given on line {} already", first.line));
    }
    if fields.len() == MOST_FIELDS {
        return Err(format!("front matter holds at most {MOST_FIELDS} fields"));
    }
    let values = match value.trim().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        Some(list) => items(list).filter_map(scalar).collect(),
        None => Vec::from_iter(scalar(value)),
    };
    fields.push(Field { key, values, line });
    Ok(())
}

/// Splits at the commas that are outside quotes and a glob's braces.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut closer = None;
    list.split(move |character| {
        closer = match (closer, character) {
            (None, '"' | '\'') => Some(character),
            (None, '{') => Some('}'),
            (open, _) => open.filter(|closer| *closer != character),
        };
        character == ',' && closer.is_none()
    })
}

fn scalar(written: &str) -> Option<String> {
    let written = written.trim();
    let inside = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
    let value = match (inside('"'), inside('\'')) {
        (Some(inner), _) => serde_json::from_str(written).unwrap_or_else(|_| inner.to_owned()),
        (_, Some(inner)) => inner.replace("''", "'"),
        _ if written.starts_with("# ") => String::new(),
        _ => written.split(" # ").next().unwrap_or(written).trim_end().to_owned(),
    };
    (!value.is_empty()).then_some(value)
}
