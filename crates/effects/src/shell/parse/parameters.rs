//! What follows a `$`.

use std::rc::Rc;

use super::words::{Context, push_text};
use super::{Parsed, Parser};
use crate::shell_syntax::{Operation, Parameter, Part, Word, is_name_character};

const BRACKETS: Context = Context::Arithmetic { open: '[', close: ']' };

/// An operator comes before any other that it starts with.
const OPERATORS: [(&str, Operation); 15] = [
    (":-", Operation::Default { colon: true, assigns: false }),
    (":=", Operation::Default { colon: true, assigns: true }),
    (":+", Operation::Alternative { colon: true }),
    (":?", Operation::Required),
    ("-", Operation::Default { colon: false, assigns: false }),
    ("=", Operation::Default { colon: false, assigns: true }),
    ("+", Operation::Alternative { colon: false }),
    ("?", Operation::Required),
    ("##", Operation::StripPrefix { longest: true }),
    ("#", Operation::StripPrefix { longest: false }),
    ("%%", Operation::StripSuffix { longest: true }),
    ("%", Operation::StripSuffix { longest: false }),
    ("//", Operation::Replace { everywhere: true }),
    ("/", Operation::Replace { everywhere: false }),
    ("@P", Operation::Prompt),
];

impl Parser<'_> {
    pub(super) fn dollar(&mut self, word: &mut Word, quoted: bool) -> Parsed<()> {
        let part = if let Some(expression) = self.double_parentheses()? {
            Part::Arithmetic(expression)
        } else if self.eat("(") {
            Part::Command { body: self.substitution(")")?, quoted }
        } else if let Some(expression) = self.subscript()? {
            Part::Arithmetic(expression)
        } else if ["{ ", "{\t", "{\n", "{|"].iter().any(|opening| self.eat(opening)) {
            // Bash 5.3 runs `${ command; }`.
            Part::Command { body: self.substitution("}")?, quoted }
        } else if self.eat("{") {
            Part::Parameter { parameter: Rc::new(self.braced(quoted)?), quoted }
        } else {
            let name = match self.peek() {
                Some('0'..='9') => self.take().into_iter().collect(),
                _ => self.parameter_name(),
            };
            if name.is_empty() {
                push_text(word, "$", true);
                return Ok(());
            }
            Part::Parameter { parameter: Rc::new(Parameter { name, ..Default::default() }), quoted }
        };
        word.push(part);
        Ok(())
    }

    fn parameter_name(&mut self) -> String {
        match self.peek() {
            Some('@' | '*' | '#' | '?' | '-' | '$' | '!') => self.take().into_iter().collect(),
            _ => self.take_while(is_name_character),
        }
    }

    pub(super) fn subscript(&mut self) -> Parsed<Option<Word>> {
        if !self.eat("[") {
            return Ok(None);
        }
        let subscript = self.parts(BRACKETS)?;
        self.expect("]").map(|()| Some(subscript))
    }

    fn braced(&mut self, quoted: bool) -> Parsed<Parameter> {
        let prefix = if !self.sees("#}") && self.eat("#") {
            Some(Operation::Length)
        } else {
            (!self.sees("!}") && self.eat("!")).then_some(Operation::Other)
        };
        // In `${$(command)}` the `$` starts a substitution, which zsh runs.
        let name = if self.sees("$(") { String::new() } else { self.parameter_name() };
        let subscript = self.subscript()?;
        let operation = match OPERATORS.iter().find(|(operator, _)| self.eat(operator)) {
            Some(&(_, operation)) => operation,
            None if self.sees("}") => Operation::Value,
            None => Operation::Other,
        };
        let takes_pattern = matches!(
            operation,
            Operation::StripPrefix { .. }
                | Operation::StripSuffix { .. }
                | Operation::Replace { .. }
        );
        let is_arithmetic = operation == Operation::Other;
        let quoted = (quoted && !takes_pattern) || is_arithmetic;
        let operand = self.parts(Context::Operand { quoted })?;
        self.expect("}")?;
        let operation = prefix.filter(|_| operation != Operation::Prompt).unwrap_or(operation);
        Ok(Parameter { name, subscript, operation, operand })
    }
}
