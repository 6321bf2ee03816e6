//! Lists, pipelines and simple commands.

use std::rc::Rc;

use super::words::WordContext;
use super::zsh::with_last_as_job;
use super::{ParseResult, Parser, SyntaxError};
use crate::budget::text_bytes;
use crate::shell_syntax::{
    AssignedValue, Assignment, Chain, CommandKind, Connector, List, Pipeline, Redirect,
    ShellCommand, Simple, Word, bare_text, is_name, is_name_character,
};
use crate::word;

const CLOSING_KEYWORDS: [&str; 8] = ["then", "else", "elif", "fi", "do", "done", "esac", "}"];
const DECLARERS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Parser<'_> {
    /// Commands up to whatever cannot start one. The caller checks that it is the right thing.
    pub(super) fn list(&mut self) -> ParseResult<List> {
        let mut list = List::new();
        let mut after_semicolon = false;
        loop {
            self.skip_lines()?;
            // Zsh allows an empty command, as in `do; ls`.
            if self.is_zsh && self.eat_semicolon() {
                continue;
            }
            if matches!(self.peek(), None | Some(')' | ';')) || self.sees_closing_keyword() {
                list.shrink_to_fit();
                return Ok(list);
            }
            self.may_be_misread |= after_semicolon;
            let mut chain = self.chain()?;
            after_semicolon = self.follows_heredoc && self.sees(";");
            chain.background = self.eat("&");
            // Zsh's `&!` and `&|` also disown the job.
            let _ = chain.background && self.is_zsh && (self.eat("!") || self.eat("|"));
            let separated = chain.background || self.sees("\n") || self.eat_semicolon();
            list.push(if self.is_zsh { with_last_as_job(chain) } else { chain });
            if !separated {
                list.shrink_to_fit();
                return Ok(list);
            }
        }
    }

    /// Takes a `;` that does not end an arm of `case`.
    fn eat_semicolon(&mut self) -> bool {
        !self.sees(";;") && !self.sees(";&") && !self.sees(";|") && self.eat(";")
    }

    fn sees_closing_keyword(&mut self) -> bool {
        let start = self.at;
        let found = CLOSING_KEYWORDS.iter().any(|keyword| self.eat_keyword(keyword))
            || (self.is_zsh && self.eat_keyword("end"));
        self.at = start;
        found
    }

    pub(super) fn chain(&mut self) -> ParseResult<Chain> {
        let mut chain = Chain { first: self.pipeline()?, rest: Vec::new(), background: false };
        loop {
            let connector = if self.eat("&&") {
                Connector::And
            } else if self.eat("||") {
                Connector::Or
            } else {
                chain.rest.shrink_to_fit();
                return Ok(chain);
            };
            self.skip_lines()?;
            chain.rest.push((connector, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> ParseResult<Pipeline> {
        let mut negated = false;
        loop {
            if self.eat_keyword("!") {
                negated = !negated;
            } else if self.eat_keyword("time") {
                for option in ["-p", "--"] {
                    self.skip_blanks();
                    self.eat_keyword(option);
                }
            } else {
                break;
            }
            self.skip_blanks();
        }
        let mut commands = vec![self.command()?];
        while !self.sees("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        commands.shrink_to_fit();
        Ok(Pipeline { negated, commands })
    }

    pub(super) fn command(&mut self) -> ParseResult<ShellCommand> {
        let start = self.at;
        let mut redirects = Vec::new();
        let kind = match self.nested(Self::compound)? {
            Some(kind) => {
                while let Some(redirect) = self.ahead(Self::redirect)? {
                    redirects.push(redirect);
                }
                kind
            }
            None => self.simple(&mut redirects)?,
        };
        let (span, label) = (self.span_from(start), word::label(self.text_from(start)));
        self.skip_blanks();
        self.hold(
            2 * size_of::<Chain>()
                + size_of::<ShellCommand>()
                + text_bytes(label.len())
                + size_of_val(redirects.as_slice()),
        )?;
        redirects.shrink_to_fit();
        Ok(ShellCommand { kind, redirects, span, label })
    }

    /// Parses what follows after any blanks, and leaves the blanks if nothing does.
    fn ahead<T>(
        &mut self,
        parse: impl Fn(&mut Self) -> ParseResult<Option<T>>,
    ) -> ParseResult<Option<T>> {
        let start = self.at;
        self.skip_blanks();
        let parsed = parse(self)?;
        if parsed.is_none() {
            self.at = start;
        }
        Ok(parsed)
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> ParseResult<CommandKind> {
        let start = self.at;
        let mut simple = Simple::default();
        while self.is_zsh && self.eat_keyword("nocorrect") {
            self.skip_blanks();
        }
        loop {
            let name = simple.words.first().map(|word| bare_text(word).unwrap_or_default());
            let declares = name.is_some_and(|name| {
                DECLARERS.contains(&name) || (self.is_zsh && matches!(name, "integer" | "float"))
            });
            let word = if name.is_some() { Self::argument } else { Self::word };
            if let Some(redirect) = self.ahead(Self::redirect)? {
                redirects.push(redirect);
            } else if (name.is_none() || declares)
                && let Some(assignment) = self.ahead(Self::assignment)?
            {
                let list = if declares { &mut simple.declared } else { &mut simple.assignments };
                list.push(assignment);
            } else if let Some(word) = self.ahead(word)? {
                simple.words.push(word);
            } else {
                break;
            }
        }
        if let [name] = simple.words.as_slice()
            && let Some(name) = bare_text(name)
            && self.ahead(|parser| Ok(parser.eat_empty_parentheses().then_some(())))?.is_some()
        {
            return self.function(name.to_owned());
        }
        if self.at == start {
            return Err(SyntaxError::Expected("a command"));
        }
        simple.words.shrink_to_fit();
        simple.assignments.shrink_to_fit();
        Ok(CommandKind::Simple(simple))
    }

    pub(super) fn eat_empty_parentheses(&mut self) -> bool {
        let start = self.at;
        let found = self.eat("(") && {
            self.skip_blanks();
            self.eat(")")
        };
        if !found {
            self.at = start;
        }
        found
    }

    pub(super) fn function(&mut self, name: String) -> ParseResult<CommandKind> {
        self.skip_lines()?;
        Ok(CommandKind::Function { name, body: Rc::new(self.nested(Self::command)?) })
    }

    fn assignment(&mut self) -> ParseResult<Option<Assignment>> {
        let target = self.attempt(|parser| {
            let name = parser.take_while(is_name_character);
            if !is_name(&name) {
                return Err(SyntaxError::Expected("a name"));
            }
            let subscript = parser.subscript()?;
            let appends = parser.eat("+");
            parser.expect("=")?;
            Ok((name, subscript, appends))
        })?;
        let Some((name, subscript, appends)) = target else { return Ok(None) };
        let value = if self.eat("(") {
            AssignedValue::Array(self.array()?)
        } else {
            AssignedValue::Scalar(self.parts(WordContext::Assigned)?)
        };
        self.hold(size_of::<Assignment>() + text_bytes(name.len()))?;
        Ok(Some(Assignment { name, subscript, appends, value }))
    }

    pub(super) fn array(&mut self) -> ParseResult<Vec<Word>> {
        let mut elements = Vec::new();
        loop {
            self.skip_lines()?;
            match self.argument()? {
                Some(word) => elements.push(word),
                None => return self.expect(")").map(|()| elements),
            }
        }
    }
}
