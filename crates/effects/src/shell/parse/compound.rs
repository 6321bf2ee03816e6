//! Commands that hold other commands.

use super::words::WordContext;
use super::{ParseResult, Parser, SyntaxError, ends_word};
use crate::shell_syntax::{Arm, CommandKind, List, Word, WordPart, bare_text, is_name_character};

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> ParseResult<Option<CommandKind>> {
        if self.is_zsh
            && let Some(kind) = self.zsh_compound()?
        {
            return Ok(Some(kind));
        }
        let kind = if let Some(expression) = self.double_parentheses()? {
            CommandKind::Arithmetic(expression)
        } else if self.eat("(") {
            let body = self.list()?;
            self.expect(")")?;
            CommandKind::Subshell(body)
        } else if self.eat_keyword("{") {
            CommandKind::Group(self.list_until("}")?)
        } else if self.eat_keyword("if") {
            self.conditional()?
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            CommandKind::While { condition: self.list()?, body: self.loop_body()? }
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()?
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.eat_keyword("[[") {
            self.test()?
        } else if self.eat_keyword("function") {
            self.skip_blanks();
            if self.is_zsh && self.sees("{") {
                return self.anonymous_function().map(Some);
            }
            let name = self.take_while(|next| !ends_word(next));
            self.skip_blanks();
            self.eat_empty_parentheses();
            self.function(name)?
        } else if self.eat_keyword("coproc") {
            self.coprocess()?
        } else {
            return Ok(None);
        };
        Ok(Some(kind))
    }

    /// `(( … ))`. When the parentheses do not close together, bash reads two subshells instead.
    pub(super) fn double_parentheses(&mut self) -> ParseResult<Option<Word>> {
        if !self.sees("((") {
            return Ok(None);
        }
        self.attempt(|parser| {
            parser.expect("((")?;
            let expression = parser.parts(WordContext::Arithmetic { open: '(', close: ')' })?;
            parser.expect("))").map(|()| expression)
        })
    }

    pub(super) fn list_until(&mut self, keyword: &'static str) -> ParseResult<List> {
        let list = self.list()?;
        self.expect_keyword(keyword).map(|()| list)
    }

    fn conditional(&mut self) -> ParseResult<CommandKind> {
        let condition = self.list()?;
        if !self.eat_keyword("then") {
            return self.short_conditional(condition);
        }
        let mut branches = vec![(condition, self.list()?)];
        while self.eat_keyword("elif") {
            branches.push((self.list_until("then")?, self.list()?));
        }
        let otherwise = if self.eat_keyword("else") { self.list()? } else { List::new() };
        self.expect_keyword("fi")?;
        Ok(CommandKind::If { branches, otherwise })
    }

    pub(super) fn loop_body(&mut self) -> ParseResult<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect_keyword("do")?;
        self.list_until("done")
    }

    fn for_loop(&mut self) -> ParseResult<CommandKind> {
        self.skip_blanks();
        if let Some(header) = self.double_parentheses()? {
            return Ok(CommandKind::ArithmeticFor { header, body: self.for_body()? });
        }
        let name = self.take_while(is_name_character);
        self.skip_lines()?;
        let words = if self.eat_keyword("in") {
            self.words()?
        } else if self.is_zsh && self.eat("(") {
            self.array()?
        } else {
            return Ok(CommandKind::For { name, words: None, body: self.loop_body()? });
        };
        Ok(CommandKind::For { name, words: Some(words), body: self.for_body()? })
    }

    pub(super) fn words(&mut self) -> ParseResult<Vec<Word>> {
        let next = || {
            self.skip_blanks();
            self.argument().transpose()
        };
        std::iter::from_fn(next).collect()
    }

    fn case(&mut self) -> ParseResult<CommandKind> {
        let subject = self.required_word()?;
        self.skip_lines()?;
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(CommandKind::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = vec![self.required_word()?];
            self.skip_blanks();
            while self.eat("|") {
                patterns.push(self.required_word()?);
                self.skip_blanks();
            }
            self.expect(")")?;
            let body = self.list()?;
            let falls_through =
                self.eat(";;&") || self.eat(";&") || (self.is_zsh && self.eat(";|"));
            if !falls_through && !self.eat(";;") && !self.sees("esac") {
                return Err(SyntaxError::Expected(";;"));
            }
            arms.push(Arm { patterns, body, falls_through });
        }
    }

    fn test(&mut self) -> ParseResult<CommandKind> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(CommandKind::Test(words));
            }
            let operator = words.last().and_then(|last| bare_text(last));
            let word = if operator == Some("=~") {
                self.parts(WordContext::Regex)?
            } else if matches!(operator, Some("=" | "==" | "!="))
                && let Some(word) = self.argument()?
            {
                word
            } else if let Some(word) = self.word()? {
                word
            } else {
                let operator = ["&&", "||", "(", ")", "<", ">"].into_iter().find(|it| self.eat(it));
                vec![WordPart::Bare(operator.ok_or(SyntaxError::Expected("]]"))?.to_owned())]
            };
            words.push(word);
        }
    }

    fn coprocess(&mut self) -> ParseResult<CommandKind> {
        self.skip_blanks();
        // The first word is the coprocess's name only if a compound command follows it.
        self.attempt(|parser| {
            parser.take_while(is_name_character);
            parser.skip_blanks();
            let start = parser.at;
            let is_compound = parser.eat("(")
                || ["{", "if", "while", "until", "for", "case", "select", "[["]
                    .iter()
                    .any(|keyword| parser.eat_keyword(keyword));
            parser.at = start;
            is_compound.then_some(()).ok_or(SyntaxError::Expected("a command"))
        })?;
        Ok(CommandKind::Coprocess(Box::new(self.command()?)))
    }
}
