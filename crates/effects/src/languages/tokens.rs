//! Splits code into names, strings and marks, for the languages that are not parsed.

use crate::shell::escapes;
use crate::word::{self, UNKNOWN};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum CodeToken<'t> {
    /// A name or a number, with its sigil.
    Name(&'t str),
    /// A string, with a hole for each thing interpolated.
    Text(String),
    /// Text in backticks.
    Command(String),
    Pattern,
    Mark(char),
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Lexicon {
    /// What starts a comment that ends with the line.
    pub comments: &'static [&'static str],
    /// What starts an interpolation in double quotes.
    pub interpolations: &'static [&'static str],
    /// A slash where a value belongs starts a pattern.
    pub has_patterns: bool,
    /// Quotes with a delimiter of the writer's choice: how each starts, and the plain quote that
    /// it stands for. A `/` is a pattern, and an `s` a pattern with a replacement.
    pub quotes: &'static [(&'static str, char)],
}

/// The text that is left to read.
pub(super) struct TextCursor<'t>(pub &'t str);

impl<'t> TextCursor<'t> {
    pub fn peek(&self) -> Option<char> {
        self.0.chars().next()
    }

    pub fn take(&mut self) -> Option<char> {
        let mut characters = self.0.chars();
        let first = characters.next();
        self.0 = characters.as_str();
        first
    }

    pub fn eat(&mut self, start: &str) -> bool {
        self.0.strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.find(|it| !wanted(it)).unwrap_or(self.0.len()));
        taken
    }

    /// The text before `end`, which is passed over too.
    pub fn until(&mut self, end: &str) -> &'t str {
        let taken;
        (taken, self.0) = self.0.split_once(end).unwrap_or((self.0, ""));
        taken
    }

    /// The text up to the delimiter that closes `open`, where a backslash escapes one.
    pub fn delimited(&mut self, open: char, close: char) -> &'t str {
        let start = self.0;
        let mut depth = 0_usize;
        loop {
            let taken = start.get(..start.len() - self.0.len()).unwrap_or_default();
            match self.take() {
                None => return taken,
                Some(it) if it == close && depth == 0 => return taken,
                Some(it) if it == close => depth -= 1,
                Some(it) if it == open => depth += 1,
                Some('\\') => drop(self.take()),
                Some(_) => {}
            }
        }
    }
}

pub(super) fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || word::is_hole(character)
}

fn closer(open: char) -> char {
    "(){}[]<>"
        .chars()
        .skip_while(|&it| it != open)
        .nth(1)
        .filter(|_| "({[<".contains(open))
        .unwrap_or(open)
}

impl Lexicon {
    pub fn tokens<'t>(&self, text: &'t str) -> Vec<CodeToken<'t>> {
        let mut cursor = TextCursor(text);
        let mut tokens = Vec::new();
        while let Some(first) = cursor.peek() {
            if first.is_whitespace() && first != '\n' {
                cursor.take();
            } else if self.comments.iter().any(|start| cursor.0.starts_with(start)) {
                cursor.take_while(|it| it != '\n');
            } else if self.comments.contains(&"//") && cursor.eat("/*") {
                cursor.until("*/");
            } else {
                let token = self.chosen_quote(&mut cursor);
                tokens.push(token.unwrap_or_else(|| self.plain(first, &mut cursor, tokens.last())));
            }
        }
        tokens
    }

    fn plain<'t>(
        &self,
        first: char,
        cursor: &mut TextCursor<'t>,
        last: Option<&CodeToken>,
    ) -> CodeToken<'t> {
        let start = cursor.0;
        cursor.take();
        let expects_value = match last {
            Some(CodeToken::Mark(mark)) => !")]".contains(*mark),
            Some(CodeToken::Name(name)) => {
                matches!(*name, "if" | "unless" | "and" | "or" | "not" | "split" | "grep" | "while")
            }
            last => last.is_none(),
        };
        match first {
            '"' | '\'' | '`' => self.quoted(first, cursor.delimited(first, first)),
            '/' if self.has_patterns && expects_value => {
                cursor.delimited('/', '/');
                CodeToken::Pattern
            }
            _ if is_name_part(first) || matches!(first, '$' | '@') => {
                // Perl has variables such as `$/` and `$#`.
                if cursor.take_while(is_name_part).is_empty() && first == '$' {
                    ["/", "#", "'", "\"", "`"].iter().any(|name| cursor.eat(name));
                }
                CodeToken::Name(start.get(..start.len() - cursor.0.len()).unwrap_or_default())
            }
            _ => CodeToken::Mark(first),
        }
    }

    fn chosen_quote<'t>(&self, cursor: &mut TextCursor<'t>) -> Option<CodeToken<'t>> {
        let (mut rest, open, kind) = self.quotes.iter().find_map(|&(start, kind)| {
            let mut rest = TextCursor(cursor.0.strip_prefix(start)?);
            let open = rest.take().filter(|it| "/|!#~@%:({[<'\"".contains(*it))?;
            Some((rest, open, kind))
        })?;
        let body = rest.delimited(open, closer(open));
        if kind == 's' {
            let open = if closer(open) == open { open } else { rest.take().unwrap_or(open) };
            rest.delimited(open, closer(open));
        }
        if matches!(kind, 's' | '/') {
            rest.take_while(char::is_alphabetic);
        }
        *cursor = rest;
        Some(self.quoted(kind, body))
    }

    fn quoted<'t>(&self, quote: char, body: &str) -> CodeToken<'t> {
        match quote {
            '\'' => CodeToken::Text(body.replace("\\'", "'")),
            '"' => CodeToken::Text(self.interpolated(body)),
            '`' => CodeToken::Command(self.interpolated(body)),
            _ => CodeToken::Pattern,
        }
    }

    fn interpolated(&self, body: &str) -> String {
        let mut cursor = TextCursor(body);
        let mut text = String::new();
        loop {
            if ["$ENV{HOME}", "#{Dir.home}", "#{ENV['HOME']}"].iter().any(|it| cursor.eat(it)) {
                text.push('~');
            } else if let Some(start) = self.interpolations.iter().find(|it| cursor.eat(it)) {
                cursor.take_while(|it| is_name_part(it) && !start.ends_with('{'));
                if start.ends_with('{') || cursor.eat("{") {
                    cursor.delimited('{', '}');
                }
                text.push(UNKNOWN);
            } else {
                match cursor.take() {
                    None => return escapes::decode(&text),
                    Some('\\') if cursor.0.starts_with(['$', '@', '"']) => {
                        text.extend(cursor.take())
                    }
                    Some('\\') => text.extend(std::iter::once('\\').chain(cursor.take())),
                    Some(character) => text.push(character),
                }
            }
        }
    }
}
