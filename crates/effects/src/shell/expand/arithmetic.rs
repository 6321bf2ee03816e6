//! Arithmetic, whose result is never worked out, but which can assign and run commands.

use crate::shell::Shell;
use crate::shell::world::{Io, World};
use crate::shell_syntax::{WordPart, is_name, is_name_character};
use crate::variables::Value;
use crate::word::NUMBER;

impl Shell<'_, '_> {
    pub(in crate::shell) fn arithmetic(
        &mut self,
        expression: &[WordPart],
        world: &mut World,
        io: &Io,
    ) {
        let text = self.text(expression, world, io);
        self.arithmetic_text(&text, world);
    }

    pub(in crate::shell) fn arithmetic_text(&mut self, text: &str, world: &mut World) {
        self.refuse_code_in_subscript(text);
        let assigns = ["=", "++", "--"].iter().any(|operator| text.contains(operator));
        for name in text.split(|it| !is_name_character(it)).filter(|name| is_name(name)) {
            self.refuse_code_in_subscript(world.variables.text(name).unwrap_or_default());
            if assigns {
                self.analysis.assign(&mut world.variables, name, Value::scalar(NUMBER), false);
            }
        }
    }

    /// Bash expands a subscript when it evaluates text such as `a[$(command)]`, quoted or not.
    pub(in crate::shell) fn refuse_code_in_subscript(&mut self, text: &str) {
        let has_code = text.split_once('[').is_some_and(|(name, subscript)| {
            name.ends_with(is_name_character)
                && (subscript.contains("$(") || subscript.contains('`'))
        });
        if has_code {
            self.analysis.unreadable("hides a command in an array subscript");
        }
    }
}
