//! Parses bash or zsh in one pass.
//!
//! A command that a parser overlooks is a command that runs unjudged, so this one either follows
//! the shell or fails. `tests/shell/traps.rs` holds the inputs on which other parsers do neither.

mod commands;
mod compound;
mod parameters;
mod redirects;
mod words;
mod zsh;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use crate::limits::MAX_NESTING;
use crate::shell_syntax::{List, Word};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("the shell syntax is broken, or of a rare form: expected {0}")]
    Expected(&'static str),
    #[error("it is nested more than {MAX_NESTING} levels deep")]
    TooDeep,
    #[error("it has too many parts")]
    TooLarge,
}

type ParseResult<T> = Result<T, SyntaxError>;

pub struct ParsedScript {
    pub list: List,
    /// The memory that it takes.
    pub bytes: usize,
    /// In a substitution, bash 5.2 drops a `;` that follows a heredoc, and so joins two commands.
    pub may_be_misread: bool,
}

/// The tree may take no more memory than `room`.
pub fn parse(source: &str, room: usize, is_zsh: bool) -> ParseResult<ParsedScript> {
    let mut parser = Parser { is_zsh, ..Parser::new(source, room) };
    let list = parser.script()?;
    let may_be_misread = parser.may_be_misread && !is_zsh;
    Ok(ParsedScript { list, bytes: room - parser.room, may_be_misread })
}

struct Parser<'s> {
    source: &'s str,
    is_zsh: bool,
    at: usize,
    depth: usize,
    heredocs: Vec<PendingHeredoc>,
    in_substitution: bool,
    /// The body of a heredoc has been read in the present substitution.
    follows_heredoc: bool,
    may_be_misread: bool,
    /// Set while parsing text that was cut out of the source: its commands all get this span.
    outer_span: Option<Range<usize>>,
    /// Bytes that may still be read again, which keeps ambiguous input from taking long.
    rescan_budget: usize,
    /// The memory that the tree may still take.
    room: usize,
}

impl<'s> Parser<'s> {
    fn new(source: &'s str, room: usize) -> Self {
        Self {
            source,
            is_zsh: false,
            at: 0,
            depth: 0,
            heredocs: Vec::new(),
            in_substitution: false,
            follows_heredoc: false,
            may_be_misread: false,
            outer_span: None,
            rescan_budget: 4 * source.len() + 4096,
            room,
        }
    }

    fn script(&mut self) -> ParseResult<List> {
        let list = self.list()?;
        match self.peek() {
            None => Ok(list),
            Some(_) => Err(SyntaxError::Expected("a command")),
        }
    }

    /// Parses `text`, which stands for the source from `start` to here.
    fn cut_out<T>(
        &mut self,
        text: &str,
        start: usize,
        parse: impl FnOnce(&mut Parser<'_>) -> ParseResult<T>,
    ) -> ParseResult<T> {
        self.charge(text.len())?;
        let mut inner = Parser {
            is_zsh: self.is_zsh,
            depth: self.depth,
            outer_span: Some(self.span_from(start)),
            rescan_budget: self.rescan_budget,
            ..Parser::new(text, self.room)
        };
        let parsed = inner.nested(parse);
        (self.rescan_budget, self.room) = (inner.rescan_budget, inner.room);
        self.may_be_misread |= inner.may_be_misread;
        parsed
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        if self.depth >= MAX_NESTING {
            return Err(SyntaxError::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Tries one reading of ambiguous input, and goes back if it does not fit.
    fn attempt<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Option<T>> {
        let start = self.at;
        match parse(self) {
            Ok(parsed) => Ok(Some(parsed)),
            Err(SyntaxError::Expected(_)) => {
                self.charge(self.at - start)?;
                self.at = start;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn charge(&mut self, bytes: usize) -> ParseResult<()> {
        self.rescan_budget = self.rescan_budget.checked_sub(bytes).ok_or(SyntaxError::TooDeep)?;
        Ok(())
    }

    fn hold(&mut self, bytes: usize) -> ParseResult<()> {
        self.room = self.room.checked_sub(bytes).ok_or(SyntaxError::TooLarge)?;
        Ok(())
    }

    fn span_from(&self, start: usize) -> Range<usize> {
        self.outer_span.clone().unwrap_or(start..self.at)
    }

    fn text_from(&self, start: usize) -> &'s str {
        self.source.get(start..self.at).unwrap_or_default()
    }

    fn rest(&self) -> &'s str {
        self.source.get(self.at..).unwrap_or_default()
    }

    /// The next character. Bash drops a backslash and newline even inside an operator.
    fn peek(&mut self) -> Option<char> {
        while self.rest().starts_with("\\\n") {
            self.at += 2;
        }
        self.rest().chars().next()
    }

    /// Takes the next character as it stands.
    fn take(&mut self) -> Option<char> {
        let next = self.rest().chars().next()?;
        self.at += next.len_utf8();
        Some(next)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let mut text = String::new();
        while self.peek().is_some_and(&wanted) {
            text.extend(self.take());
        }
        text
    }

    fn eat(&mut self, token: &str) -> bool {
        let start = self.at;
        let found = token.chars().all(|next| self.peek() == Some(next) && self.take().is_some());
        if !found {
            self.at = start;
        }
        found
    }

    fn sees(&mut self, token: &str) -> bool {
        let start = self.at;
        let found = self.eat(token);
        self.at = start;
        found
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let start = self.at;
        let found = self.eat(keyword) && self.peek().is_none_or(ends_word);
        if !found {
            self.at = start;
        }
        found
    }

    fn expect(&mut self, token: &'static str) -> ParseResult<()> {
        self.eat(token).then_some(()).ok_or(SyntaxError::Expected(token))
    }

    fn expect_keyword(&mut self, keyword: &'static str) -> ParseResult<()> {
        self.eat_keyword(keyword).then_some(()).ok_or(SyntaxError::Expected(keyword))
    }

    /// Skips spaces and a comment, up to the end of the line.
    fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(' ' | '\t')) {
            self.at += 1;
        }
        if self.peek() == Some('#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    fn skip_lines(&mut self) -> ParseResult<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.follows_heredoc |= self.in_substitution && !self.heredocs.is_empty();
            self.read_heredocs()?;
            self.skip_blanks();
        }
        Ok(())
    }
}

fn ends_word(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

struct PendingHeredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}
