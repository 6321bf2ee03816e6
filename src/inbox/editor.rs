//! A text field.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Debug, Clone, Default)]
pub struct Editor {
    /// The text on each side of the cursor.
    pub before: String,
    pub after: String,
}

impl Editor {
    pub fn holding(text: &str) -> Self {
        Self { before: text.to_owned(), after: String::new() }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    pub fn press(&mut self, key: KeyEvent) {
        let Self { before, after } = self;
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char(character), false) => before.push(character),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(before.pop()),
            (KeyCode::Delete, _) if !after.is_empty() => drop(after.remove(0)),
            (KeyCode::Left, _) => before.pop().into_iter().for_each(|it| after.insert(0, it)),
            (KeyCode::Right, _) if !after.is_empty() => before.push(after.remove(0)),
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => {
                after.insert_str(0, &std::mem::take(before));
            }
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => {
                before.push_str(&std::mem::take(after))
            }
            (KeyCode::Char('u'), true) => before.clear(),
            (KeyCode::Char('k'), true) => after.clear(),
            (KeyCode::Char('w'), true) => {
                before.truncate(before.trim_end().rfind(' ').map_or(0, |space| space + 1));
            }
            _ => {}
        }
    }
}
