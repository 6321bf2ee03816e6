//! Reading the values in front matter.

use super::FrontMatter;

const MOST_FIELDS: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {why}")]
pub struct Malformed {
    pub line: usize,
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    /// In lower case, with hyphens between its words.
    pub key: String,
    /// None of them is empty.
    pub values: Vec<String>,
    pub line: usize,
}

impl FrontMatter<'_> {
    /// The value of a top-level key, without its quotes and comment.
    pub fn value(&self, key: &str) -> Option<String> {
        let field = self.raw_fields().into_iter().find(|field| field.key == key)?;
        field.value.lines().find_map(scalar)
    }

    /// For our own pages: anything but `key: value` lines, lists and comments is an error.
    pub fn fields(&self) -> Result<Vec<Field>, Malformed> {
        if self.body.is_none() {
            let why = "no `---` line closes the front matter".into();
            return Err(Malformed { line: self.line, why });
        }
        let mut fields = Vec::new();
        for (line, content) in (self.line + 1..).zip(self.text.lines().map(str::trim)) {
            if !content.is_empty() && !content.starts_with('#') {
                add(&mut fields, line, content).map_err(|why| Malformed { line, why })?;
            }
        }
        Ok(fields)
    }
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

/// One value without its quotes and its comment, or `None` if that leaves nothing.
pub fn scalar(written: &str) -> Option<String> {
    let written = written.trim();
    let value = unquoted(written).unwrap_or_else(|| {
        let before = |(comment, _)| written.get(..comment).unwrap_or_default().trim_end();
        let mut uncommented = written.match_indices(" # ").map(before);
        let first = uncommented.clone().next().unwrap_or(written);
        let bare = if written.starts_with("# ") { "" } else { first };
        uncommented.find_map(unquoted).unwrap_or_else(|| bare.to_owned())
    });
    (!value.is_empty()).then_some(value)
}

fn unquoted(written: &str) -> Option<String> {
    let inside = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
    match inside('"') {
        Some(inner) => Some(serde_json::from_str(written).unwrap_or_else(|_| inner.to_owned())),
        None => inside('\'').map(|inner| inner.replace("''", "'")),
    }
}
